; What the report of a panic asks. Each entry point answers for itself, since only some are flat.

declare i32 @__gpu_block_id_x()
declare i32 @__gpu_block_id_y()
declare i32 @__gpu_block_id_z()
declare i32 @__gpu_thread_id_x()
declare i32 @__gpu_thread_id_y()
declare i32 @__gpu_thread_id_z()
