; PASSES: plan_variants add_simple_variants loop_over_threads twin_callees lower_primitives tidy_thread_loops
target triple = "x86_64-unknown-linux-gnu"

@data = global [1024 x float] zeroinitializer

; The waiting loop leaves the kernel only the simple form. Its first piece is vectorised, and a full
; mask takes a plain store.
; CHECK-LABEL: define internal void @k.loop(
; CHECK: load <8 x float>
; CHECK: store <8 x float>
; CHECK: call void @llvm.masked.store.v8f32

; Threads that update one place take turns, and so does the baseline.
; CHECK: atomicrmw
; CHECK-NOT: x float>
; CHECK: declare {{.*}} @llvm.masked.store
declare void @kp.wait()
define void @k(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %place = getelementptr float, ptr @data, i32 %t
  %own = load float, ptr %place
  %is_negative = fcmp olt float %own, 0.0
  br i1 %is_negative, label %mend, label %wait
mend:
  %square = fmul float %own, %own
  store float %square, ptr %place
  br label %wait
wait:
  call void @kp.wait()
  %old = atomicrmw fadd ptr @data, float %own monotonic
  ret void
}
