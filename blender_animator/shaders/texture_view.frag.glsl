/* One clip's layer as the export lays it out: four texels a bone across, a row a frame down. */

void main()
{
  int column = min(int(v_uv.x * float(4 * u_bones)), 4 * u_bones - 1);
  int frame = min(int((1.0 - v_uv.y) * float(u_frames)), u_frames - 1);
  int at = 3 * ((u_first + frame) * u_bones + column / 4);
  int part = column & 3;
  int axis = part == 1 ? 2 : (part == 2 ? 1 : part); /* the engine swaps Y and Z */
  vec4 x = TABLE(skin_table, at);
  vec4 y = TABLE(skin_table, at + 1);
  vec4 z = TABLE(skin_table, at + 2);
  vec3 color = clamp(0.5 + 0.5 * vec3(x[axis], z[axis], y[axis]), 0.0, 1.0);
  bool playing = abs((1.0 - v_uv.y) - u_playhead) < 0.006;
  out_color = vec4(playing ? vec3(1.0) : color * color, 1.0);
}
