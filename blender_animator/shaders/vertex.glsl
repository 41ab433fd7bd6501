/* A vertex as it is packed. Weights come heaviest first. */

vec3 unfolded_direction(float code)
{
  vec2 across = vec2(int(code) & 4095, int(code) >> 12) / 2047.0 - 1.0;
  float up = 1.0 - abs(across.x) - abs(across.y);
  return code < 0.0 ? vec3(0.0) : normalize(vec3(across - sign(across) * max(-up, 0.0), up));
}

ivec4 vertex_joints()
{
  int first_pair = int(uv_near_bones.z);
#ifdef FOUR_BONES
  int second_pair = int(far_bones_tangent.x);
#else
  int second_pair = 0;
#endif
  return ivec4(first_pair & 4095, first_pair >> 12, second_pair & 4095, second_pair >> 12);
}

vec4 vertex_weights()
{
#ifdef FOUR_BONES
  vec3 lighter = vec3(uv_near_bones.w, far_bones_tangent.yz);
#else
  vec3 lighter = vec3(uv_near_bones.w, 0.0, 0.0);
#endif
  return vec4(1.0 - lighter.x - lighter.y - lighter.z, lighter);
}

/* Moves the vertex by the matrix with these top rows, and hands it on. */
void emit_vertex(vec4 x, vec4 y, vec4 z)
{
  vec3 shaped = position_normal.xyz;
  vec3 normal = unfolded_direction(position_normal.w);
#ifdef CURVES
  add_shapes(shaped, normal);
#endif
  vec4 point = vec4(shaped, 1.0);
  vec3 position = vec3(dot(x, point), dot(y, point), dot(z, point));
  normal = vec3(dot(x.xyz, normal), dot(y.xyz, normal), dot(z.xyz, normal));
#ifdef VERTEX_LIGHT
  normal = unit_or_zero(normal);
  v_light = light_at(position, normal, normal);
#else
  v_position = position;
  v_normal = normal;
#endif
  v_uv = uv_near_bones.xy;
#ifdef NORMAL_MAP
  vec3 tangent = unfolded_direction(far_bones_tangent.w);
  v_tangent = vec3(dot(x.xyz, tangent), dot(y.xyz, tangent), dot(z.xyz, tangent));
#endif
  gl_Position = view.world_to_clip * vec4(position, 1.0);
}
