/* From the skeleton to the palette. */

/* x, y, z, and the heading's cosine and sine. */
#define PLACE(column, instance) COLUMN(place_table, column, instance)

int parent_of(int bone)
{
  return int(TABLE(skeleton_table, 4 * bone + 3).x);
}

Affine inverse_bind_of(int bone)
{
  return AFFINE_AT(skeleton_table, 4 * bone);
}

/* The palette holds bind pose to world, so that drawing needs nothing else about the instance. */
void store_placed(int bone, int row, int instance, Affine skin)
{
  vec3 place = vec3(PLACE(0, instance), PLACE(1, instance), PLACE(2, instance));
  vec2 turn = vec2(PLACE(3, instance), PLACE(4, instance));
  Affine world = affine_of(
      vec4(turn.x, -turn.y, 0.0, place.x), vec4(turn.y, turn.x, 0.0, place.y), vec4(0.0, 0.0, 1.0, place.z));
  store_affine(bone, row, affine_product(world, skin));
}
