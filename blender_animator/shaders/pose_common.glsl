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

/* Where an instance's record starts: its place, then for each layer a header and a texel a slot. */
int record_of(int row)
{
  return (u_first + row) * u_stride;
}

int parent_of(int bone)
{
  return int(TABLE(skeleton_table, 4 * bone + 3).x);
}

Affine inverse_bind_of(int bone)
{
  return AFFINE_AT(skeleton_table, 4 * bone);
}

void store_affine(int bone, int row, Affine m)
{
  imageStore(result_image, ivec2(3 * bone, row), m.x);
  imageStore(result_image, ivec2(3 * bone + 1, row), m.y);
  imageStore(result_image, ivec2(3 * bone + 2, row), m.z);
}

/* The palette holds bind pose to world, so that drawing needs nothing else about the instance. */
void store_placed(int bone, int row, Affine skin)
{
  int record = record_of(row);
  vec4 place = TABLE(instance_table, record);
  vec2 turn = TABLE(instance_table, record + 1).xy;
  Affine world = affine_of(
      vec4(turn.x, -turn.y, 0.0, place.x), vec4(turn.y, turn.x, 0.0, place.y), vec4(0.0, 0.0, 1.0, place.z));
  store_affine(bone, row, affine_product(world, skin));
}
