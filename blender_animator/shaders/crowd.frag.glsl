/* Lights the exported material. Every colour here is linear. */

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

#ifdef VERTEX_LIGHT
  vec2 light = v_light;
#else
  vec3 n = unit_or_zero(v_normal);
  vec3 shading = n;
#ifdef NORMAL_MAP
  vec3 t = unit_or_zero(v_tangent - n * dot(n, v_tangent));
  vec3 bump = texture(normal_map, v_uv).xyz * 2.0 - 1.0;
  shading = unit_or_zero(bump.x * t + bump.y * cross(n, t) + bump.z * n);
#endif
  vec2 light = light_at(v_position, n, shading);
#endif
  vec3 highlight = surface.specular.rgb * texture(specular_map, v_uv).rgb * light.y;
  vec3 lit = albedo * light.x + highlight + glow * (1.0 - u_tint.a);
  out_color = vec4(mix(u_tint.rgb, lit, view.light.w), 1.0);
}
