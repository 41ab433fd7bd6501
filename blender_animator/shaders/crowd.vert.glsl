/* Skins a vertex with its instance's row of the palette. */

#define PALETTE(joint, part) texelFetch(palette, ivec2(3 * joint + part, row), 0)
#define ADD_BONE(joint, weight) x += weight * PALETTE(joint, 0); y += weight * PALETTE(joint, 1); z += weight * PALETTE(joint, 2)

#ifdef SHOW_WEIGHTS
vec3 hue_color(float hue)
{
  return clamp(abs(fract(vec3(hue) + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
}

vec3 weight_color(vec4 joints, vec4 weights)
{
  if (u_bone >= 0) { /* blue to red, as in weight painting */
    return hue_color((1.0 - dot(weights, step(abs(joints - float(u_bone)), vec4(0.5)))) * 2.0 / 3.0);
  }
  vec4 hues = joints * 0.618034; /* the golden ratio keeps neighbouring bones apart */
  return weights.x * hue_color(hues.x) + weights.y * hue_color(hues.y) + weights.z * hue_color(hues.z) +
         weights.w * hue_color(hues.w);
}
#endif

void main()
{
#ifdef CURVES
  if (is_hidden()) {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0); /* every corner outside the view */
    return;
  }
#endif
  int row = u_first + gl_InstanceID;
  ivec4 joints = vertex_joints();
  vec4 weights = vertex_weights();
  vec4 x = weights.x * PALETTE(joints.x, 0);
  vec4 y = weights.x * PALETTE(joints.x, 1);
  vec4 z = weights.x * PALETTE(joints.x, 2);
  if (weights.y > 0.0) {
    ADD_BONE(joints.y, weights.y);
    if (weights.z > 0.0) {
      ADD_BONE(joints.z, weights.z);
      if (weights.w > 0.0) {
        ADD_BONE(joints.w, weights.w);
      }
    }
  }
  emit_vertex(x, y, z);
#ifdef SHOW_WEIGHTS
  v_color = weight_color(vec4(joints), weights);
#endif
}
