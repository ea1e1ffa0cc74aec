int elsewhere(int);
kernel void count(global int *out, int step) { out[get_global_id(0)] = elsewhere(get_global_id(0) * step); }
