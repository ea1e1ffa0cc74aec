kernel void corner(read_only image2d_t picture, sampler_t sampler, global float4 *out) {
  *out = read_imagef(picture, sampler, (int2)(0, 0));
}
