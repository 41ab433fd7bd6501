/* What an instance plays. A layer's header is its first column, its slots, its column of explicit poses or 0, and
   whether it is additive. A slot is a clip, seconds and a weight, and in a bake with long clips, frames to add. */

struct Play {
  int row; /* of the bake; the next is in the same clip */
  float share; /* of the next */
  int first_row; /* of the clip */
};

float slot_weight(ivec4 header, int slot, int instance)
{
  return column_at(header.x + u_slot * slot + 2, instance);
}

Play slot_play(ivec4 header, int slot, int instance)
{
  int column = header.x + u_slot * slot;
  vec3 clip = TABLE(clip_table, int(column_at(column, instance))).xyz; /* first row, frames, rate */
  float further = column_at(column + 1, instance) * clip.z;
  float frame = floor(further) + (u_slot > 3 ? column_at(column + 3, instance) : 0.0);
  float within = clamp(frame, 0.0, clip.y - 2.0);
  Play play;
  play.first_row = int(clip.x);
  play.row = play.first_row + int(within);
  play.share = clamp(fract(further) + (frame - within), 0.0, 1.0);
  return play;
}

float explicit_weight(ivec4 header, int instance)
{
  return header.z == 0 ? 0.0 : column_at(header.z + 1, instance);
}

int explicit_pose(ivec4 header, int instance)
{
  return int(column_at(header.z, instance));
}
