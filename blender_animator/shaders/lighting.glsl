/* A key light and a sky. */

vec3 unit_or_zero(vec3 direction)
{
  return direction * inversesqrt(max(dot(direction, direction), 1e-30));
}

/* The diffuse light and the highlight. `shading` is the unit `normal` as a normal map tilts it. */
vec2 light_at(vec3 position, vec3 normal, vec3 shading)
{
  vec3 to_eye = unit_or_zero(view.eye.xyz - position * view.eye.w);
  /* The back of a sheet is lit too. Winding can't tell which side this is, since a bone may mirror it. */
  vec3 n = dot(normal, to_eye) < -0.3 ? -shading : shading;
  float key = max(dot(n, view.light.xyz), 0.0);
  float sky = 0.22 + 0.1 * n.z + 0.18 * max(dot(n, to_eye), 0.0);
  float shine = pow(max(dot(n, unit_or_zero(view.light.xyz + to_eye)), 1e-6), surface.specular.a);
  return vec2(sky + 0.7 * key, shine * key);
}
