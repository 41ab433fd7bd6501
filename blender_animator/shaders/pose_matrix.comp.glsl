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
  int bone, row, instance;
  if (!find_work(bone, row, instance)) {
    return;
  }
  ivec4 header = ivec4(TABLE(layer_table, 0));
  Affine skin = affine_of(vec4(0.0), vec4(0.0), vec4(0.0));
  for (int slot = 0; slot < header.y; slot++) {
    float weight = slot_weight(header, slot, instance);
    if (weight != 0.0) {
      Play play = slot_play(header, slot, instance);
      int before = 3 * (play.row * u_bones + bone);
      int after = before + 3 * u_bones;
      skin = affine_sum(skin, AFFINE_AT(skin_table, before), weight * (1.0 - play.share));
      skin = affine_sum(skin, AFFINE_AT(skin_table, after), weight * play.share);
    }
  }
  float kept = explicit_weight(header, instance);
  if (kept != 0.0) {
    skin = affine_sum(skin, explicit_skin(explicit_pose(header, instance), bone), kept);
  }
  store_placed(bone, row, instance, skin);
}
