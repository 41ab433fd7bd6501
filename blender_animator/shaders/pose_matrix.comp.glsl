/* Matrix blending: a weighted sum of baked skin matrices, as in the classic shader, but once a bone. */

Affine explicit_skin(int pose, int bone)
{
  Affine skin = inverse_bind_of(bone);
  for (int link = bone; link >= 0; link = parent_of(link)) {
    int at = 4 * (pose * u_bones + link);
    skin = affine_product(key_matrix(KEY_AT(explicit_table, at)), skin);
  }
  return skin;
}

void main()
{
  int bone = int(gl_GlobalInvocationID.x);
  int row = int(gl_GlobalInvocationID.y);
  if (bone >= u_bones || row >= u_count) {
    return;
  }
  int header_at = record_of(row) + 2;
  vec4 header = TABLE(instance_table, header_at); /* slots, layer weight, explicit pose, its weight */
  Affine skin = affine_of(vec4(0.0), vec4(0.0), vec4(0.0));
  for (int slot = 1; slot <= int(header.x); slot++) {
    vec4 play = TABLE(instance_table, header_at + slot); /* row, share of the next, weight, clip's first row */
    if (play.z != 0.0) {
      int before = 3 * (int(play.x) * u_bones + bone);
      int after = before + 3 * u_bones;
      skin = affine_sum(skin, AFFINE_AT(skin_table, before), play.z * (1.0 - play.y));
      skin = affine_sum(skin, AFFINE_AT(skin_table, after), play.z * play.y);
    }
  }
  if (header.w != 0.0) {
    skin = affine_sum(skin, explicit_skin(int(header.z), bone), header.w);
  }
  store_placed(bone, row, skin);
}
