/* Local blending, second half: each bone walks up to its root, so no thread waits for another. */

void main()
{
  int bone, row, instance;
  if (!find_work(bone, row, instance)) {
    return;
  }
  Affine skin = inverse_bind_of(bone);
  for (int link = bone; link >= 0; link = parent_of(link)) {
    Affine to_parent = affine_of(texelFetch(local_matrices, ivec2(3 * link, row), 0),
                                 texelFetch(local_matrices, ivec2(3 * link + 1, row), 0),
                                 texelFetch(local_matrices, ivec2(3 * link + 2, row), 0));
    skin = affine_product(to_parent, skin);
  }
  store_placed(bone, row, instance, skin);
}
