/* Lights the exported material with a key light and a sky. Every colour here is linear. */

vec3 unit_or_zero(vec3 direction)
{
  return direction * inversesqrt(max(dot(direction, direction), 1e-30));
}

void main()
{
  vec4 base = texture(diffuse_map, v_uv);
#ifdef CUT_OUT
  /* Dithered, as EEVEE's default is, so that a crowd needs no sorting. */
  if (base.a * surface.diffuse.a < 0.01 + 0.98 * fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)))) {
    discard;
  }
#endif
  vec3 albedo = base.rgb * surface.diffuse.rgb;
  vec3 glow = surface.emissive.rgb;
#ifdef SHOW_WEIGHTS
  albedo = v_color * v_color;
  glow = vec3(0.0);
#endif
  albedo = mix(albedo, u_tint.rgb, u_tint.a);

  vec3 to_eye = unit_or_zero(view.eye.xyz - v_position * view.eye.w);
  vec3 n = unit_or_zero(v_normal);
  /* The back of a sheet is lit too. Winding can't tell which side this is, since a bone may mirror it. */
  float side = dot(n, to_eye) < -0.3 ? -1.0 : 1.0;
#ifdef NORMAL_MAP
  vec3 t = unit_or_zero(v_tangent - n * dot(n, v_tangent));
  vec3 bump = texture(normal_map, v_uv).xyz * 2.0 - 1.0;
  n = unit_or_zero(bump.x * t + bump.y * cross(n, t) + bump.z * n);
#endif
  n *= side;

  float key = max(dot(n, view.light.xyz), 0.0);
  float sky = 0.22 + 0.1 * n.z + 0.18 * max(dot(n, to_eye), 0.0);
  float shine = pow(max(dot(n, unit_or_zero(view.light.xyz + to_eye)), 1e-6), surface.specular.a);
  vec3 highlight = surface.specular.rgb * texture(specular_map, v_uv).rgb * shine * key;
  vec3 lit = albedo * (sky + 0.7 * key) + highlight + glow * (1.0 - u_tint.a);
  out_color = vec4(mix(u_tint.rgb, lit, view.light.w), 1.0);
}
