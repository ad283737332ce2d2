; PASSES: plan_variants expand_operations shorten_regions

@x = external global [0 x i32]

; Each store of a nested array expands to a thousand.
; CHECK: store i32
; CHECK: call void @__kp_barrier(), !kp.added
; CHECK: store i32
define void @very_long(ptr %context) {
  store [32 x [32 x i32]] zeroinitializer, ptr @x
  store [32 x [32 x i32]] zeroinitializer, ptr @x
  ret void
}
