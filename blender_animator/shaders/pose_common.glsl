/* Shared by the pose passes. One thread handles one bone (x) of one instance (y). */

/* The top three rows of a matrix for column vectors. */
struct Affine {
  vec4 x;
  vec4 y;
  vec4 z;
};

/* Translation x rotation x symmetric stretch. */
struct Key {
  vec3 translation;
  vec4 rotation;
  vec3 scale;
  vec3 shear; /* xy, xz, yz */
};

Affine affine_of(vec4 x, vec4 y, vec4 z)
{
  Affine m;
  m.x = x;
  m.y = y;
  m.z = z;
  return m;
}

Key key_of(vec3 translation, vec4 rotation, vec3 scale, vec3 shear)
{
  Key key;
  key.translation = translation;
  key.rotation = rotation;
  key.scale = scale;
  key.shear = shear;
  return key;
}

#define AFFINE_AT(table, at) affine_of(TABLE(table, at), TABLE(table, at + 1), TABLE(table, at + 2))
#define KEY_AT(table, at) key_of(TABLE(table, at).xyz, TABLE(table, at + 1), TABLE(table, at + 2).xyz, TABLE(table, at + 3).xyz)

vec4 row_times(vec4 row, Affine m)
{
  return row.x * m.x + row.y * m.y + row.z * m.z + vec4(0.0, 0.0, 0.0, row.w);
}

Affine affine_product(Affine a, Affine b)
{
  return affine_of(row_times(a.x, b), row_times(a.y, b), row_times(a.z, b));
}

Affine affine_sum(Affine total, Affine m, float weight)
{
  return affine_of(total.x + weight * m.x, total.y + weight * m.y, total.z + weight * m.z);
}

Affine key_matrix(Key key)
{
  float x = key.rotation.x, y = key.rotation.y, z = key.rotation.z, w = key.rotation.w;
  vec3 t = key.translation;
  Affine rigid = affine_of(vec4(1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - z * w), 2.0 * (x * z + y * w), t.x),
                           vec4(2.0 * (x * y + z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - x * w), t.y),
                           vec4(2.0 * (x * z - y * w), 2.0 * (y * z + x * w), 1.0 - 2.0 * (x * x + y * y), t.z));
  Affine stretch = affine_of(vec4(key.scale.x, key.shear.x, key.shear.y, 0.0),
                             vec4(key.shear.x, key.scale.y, key.shear.z, 0.0),
                             vec4(key.shear.y, key.shear.z, key.scale.z, 0.0));
  return affine_product(rigid, stretch);
}

/* Both tables are lists of columns, with a number for each instance. */
#define COLUMN(table, column, instance) TABLE(table, (column) * u_stride + (instance >> 2))[instance & 3]

/* The order of drawing, and then the layers. */
float column_at(int column, int instance)
{
  return COLUMN(play_table, column, instance);
}

/* What this thread works on: a bone, a row of the palette, and that row's instance. False if it has nothing to do. */
bool find_work(out int bone, out int row, out int instance)
{
  int listed = int(gl_GlobalInvocationID.x);
  row = u_start + int(gl_GlobalInvocationID.y);
  bone = instance = 0;
  if (listed >= u_listed || row >= u_end) {
    return false;
  }
  bone = int(TABLE(bone_table, listed).x);
  instance = int(column_at(0, u_first + row));
  return true;
}

void store_affine(int bone, int row, Affine m)
{
  imageStore(result_image, ivec2(3 * bone, row), m.x);
  imageStore(result_image, ivec2(3 * bone + 1, row), m.y);
  imageStore(result_image, ivec2(3 * bone + 2, row), m.z);
}
