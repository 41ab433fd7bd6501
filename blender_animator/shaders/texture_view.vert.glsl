/* A rectangle on screen, given in clip space as left, bottom, right, top. */

void main()
{
  v_uv = uv;
  gl_Position = vec4(mix(u_rectangle.xy, u_rectangle.zw, uv), 0.0, 1.0);
}
