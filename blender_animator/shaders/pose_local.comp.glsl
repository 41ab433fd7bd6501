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

Key layer_key(int header_at, vec4 header, int bone, bool additive)
{
  Key total = key_of(vec3(0.0), vec4(0.0), vec3(0.0), vec3(0.0));
  for (int slot = 1; slot <= int(header.x); slot++) {
    vec4 play = TABLE(instance_table, header_at + slot); /* row, share of the next, weight, clip's first row */
    if (play.z != 0.0) {
      Key key = key_blend(baked_key(int(play.x), bone), baked_key(int(play.x) + 1, bone), play.y);
      if (additive) {
        key = key_change(baked_key(int(play.w), bone), key);
      }
      total = key_sum(total, key, play.z);
    }
  }
  if (header.w != 0.0) {
    int at = 4 * (int(header.z) * u_bones + bone);
    total = key_sum(total, KEY_AT(explicit_table, at), header.w);
  }
  total.rotation = unit_rotation(total.rotation);
  return total;
}

void main()
{
  int bone = int(gl_GlobalInvocationID.x);
  int row = int(gl_GlobalInvocationID.y);
  if (bone >= u_bones || row >= u_count) {
    return;
  }
  Key unchanged = key_of(vec3(0.0), vec4(0.0, 0.0, 0.0, 1.0), vec3(1.0), vec3(0.0));
  Key key = unchanged;
  int header_at = record_of(row) + 2;
  for (int layer = 0; layer < u_layers; layer++) {
    vec4 header = TABLE(instance_table, header_at);      /* slots, layer weight, explicit pose, its weight */
    vec4 mode = TABLE(layer_table, layer * u_bones + bone); /* mask, additive */
    float share = header.y * mode.x;
    bool additive = mode.y != 0.0;
    if (layer == 0) {
      key = layer_key(header_at, header, bone, additive);
    }
    else if (share != 0.0) {
      Key above = layer_key(header_at, header, bone, additive);
      if (additive) {
        key = key_added(key, key_blend(unchanged, above, share));
      }
      else {
        key = key_blend(key, above, share);
      }
    }
    header_at += 1 + int(header.x);
  }
  store_affine(bone, row, key_matrix(key));
}
