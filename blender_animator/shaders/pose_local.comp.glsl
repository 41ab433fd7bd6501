/* Local blending, first half: slots, then layers, blended bone by bone into parent-local matrices. */

vec4 unit_rotation(vec4 q)
{
  float size = length(q);
  return size > 0.0 ? q / size : vec4(0.0, 0.0, 0.0, 1.0);
}

vec4 aligned_rotation(vec4 q, vec4 reference)
{
  return dot(q, reference) < 0.0 ? -q : q;
}

vec4 rotation_product(vec4 a, vec4 b)
{
  return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

Key key_blend(Key a, Key b, float share)
{
  return key_of(mix(a.translation, b.translation, share),
                unit_rotation(mix(a.rotation, aligned_rotation(b.rotation, a.rotation), share)),
                mix(a.scale, b.scale, share),
                mix(a.shear, b.shear, share));
}

Key key_sum(Key total, Key key, float weight)
{
  return key_of(total.translation + weight * key.translation,
                total.rotation + weight * aligned_rotation(key.rotation, total.rotation),
                total.scale + weight * key.scale,
                total.shear + weight * key.shear);
}

Key key_change(Key start, Key key)
{
  return key_of(key.translation - start.translation,
                rotation_product(vec4(-start.rotation.xyz, start.rotation.w), key.rotation),
                key.scale - start.scale + 1.0,
                key.shear - start.shear);
}

Key key_added(Key key, Key change)
{
  return key_of(key.translation + change.translation,
                rotation_product(key.rotation, change.rotation),
                key.scale + change.scale - 1.0,
                key.shear + change.shear);
}

Key baked_key(int row, int bone)
{
  int at = 4 * (row * u_bones + bone);
  return KEY_AT(key_table, at);
}

Key layer_key(ivec4 header, int instance, int bone)
{
  Key total = key_of(vec3(0.0), vec4(0.0), vec3(0.0), vec3(0.0));
  for (int slot = 0; slot < header.y; slot++) {
    float weight = slot_weight(header, slot, instance);
    if (weight != 0.0) {
      Play play = slot_play(header, slot, instance);
      Key key = key_blend(baked_key(play.row, bone), baked_key(play.row + 1, bone), play.share);
      if (header.w != 0) {
        key = key_change(baked_key(play.first_row, bone), key);
      }
      total = key_sum(total, key, weight);
    }
  }
  float kept = explicit_weight(header, instance);
  if (kept != 0.0) {
    int at = 4 * (explicit_pose(header, instance) * u_bones + bone);
    total = key_sum(total, KEY_AT(explicit_table, at), kept);
  }
  total.rotation = unit_rotation(total.rotation);
  return total;
}

void main()
{
  int bone, row, instance;
  if (!find_work(bone, row, instance)) {
    return;
  }
  Key unchanged = key_of(vec3(0.0), vec4(0.0, 0.0, 0.0, 1.0), vec3(1.0), vec3(0.0));
  Key key = layer_key(ivec4(TABLE(layer_table, 0)), instance, bone);
  for (int layer = 1; layer < u_layers; layer++) {
    ivec4 header = ivec4(TABLE(layer_table, layer));
    float mask = TABLE(layer_table, u_layers + layer * u_bones + bone).x;
    float share = mask * column_at(header.x + u_slot * header.y, instance);
    if (share != 0.0) {
      Key above = layer_key(header, instance, bone);
      if (header.w != 0) {
        key = key_added(key, key_blend(unchanged, above, share));
      }
      else {
        key = key_blend(key, above, share);
      }
    }
  }
  store_affine(bone, row, key_matrix(key));
}
