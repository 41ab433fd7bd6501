/* Shape keys and visibility, from each instance's named curves. */

#ifdef CURVES
float curve_value(int column)
{
  int at = (u_instance + gl_InstanceID) * u_curves + column;
  return TABLE(curve_table, at >> 2)[at & 3];
}

bool is_hidden()
{
  return u_visibility >= 0 && curve_value(u_visibility) < 0.5;
}

/* The table starts with a texel a vertex: where its entries start and end. An entry is two texels. */
void add_shapes(inout vec3 point, inout vec3 normal)
{
  if (u_vertices == 0) {
    return;
  }
  vec4 range = TABLE(shape_table, gl_VertexID);
  for (int entry = int(range.x); entry < int(range.y); entry++) {
    int at = u_vertices + 2 * entry;
    vec4 offset = TABLE(shape_table, at); /* and the curve's column */
    float weight = curve_value(int(offset.w));
    if (weight != 0.0) {
      point += weight * offset.xyz;
      normal += weight * TABLE(shape_table, at + 1).xyz;
    }
  }
}
#endif
