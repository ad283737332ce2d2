; PASSES: plan_variants add_simple_variants loop_over_threads

; CHECK-LABEL: ; Kernel tree
; CHECK-NEXT: ; avx2, loops over threads, {{[0-9]+}} bytes of scratch
; CHECK-NEXT: ; baseline, loops over threads, {{[0-9]+}} bytes of scratch
; CHECK-LABEL: ; Kernel plain
; CHECK-NEXT: ; avx2, loops over threads{{$}}
; CHECK-LABEL: ; Kernel spins
; CHECK-NEXT: ; only the simple form
; CHECK-NEXT: ; avx2, loops over threads, may suspend
; CHECK-LABEL: ; Kernel waits_in_callee
; CHECK-NEXT: ; only the simple form
; CHECK-NEXT: ; avx2, one thread, may suspend

; The stops before the pieces: the start, the loop's head, and the barrier.
; CHECK: constant [4 x i8] c"\00\01\01\04"
; The start, the wait, and the grid-stride loop.
; CHECK: constant [4 x i8] c"\00\01\03\01"

; CHECK-LABEL: define void @tree.avx2(
; CHECK: call i32 @kernelpack_next_threads
; CHECK-COUNT-3: call void @tree.loop

; The piece after the barrier reads the counter once for the lanes that have the same, and the
; thread's own value for each. Its address is computed again. It goes on into the loop's head.
; CHECK: define internal void @tree.loop(
; CHECK: define internal void @tree.loop.
; CHECK: icmp ne <32 x i32>
; CHECK: [[X:%[0-9]+]] = phi i32
; CHECK: [[OWN:%[0-9]+]] = load float
; CHECK-NEXT: [[PLACE:%[0-9]+]] = getelementptr float, ptr @data, i32 [[X]]
; CHECK: store float [[OWN]], ptr [[PLACE]]
; CHECK-NOT: define
; CHECK: %own = load float

; CHECK-LABEL: define void @tree.baseline(
; CHECK: call void @tree.loop
; CHECK-NOT: call void @tree.loop
; CHECK: switch i32 %3
@data = global [256 x float] zeroinitializer
define void @tree(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %place = getelementptr float, ptr @data, i32 %t
  br label %loop
loop:
  %step = phi i32 [ 128, %entry ], [ %half, %loop ]
  %other = getelementptr float, ptr %place, i32 %step
  %own = load float, ptr %other
  call void @__kp_barrier()
  store float %own, ptr %place
  %half = lshr i32 %step, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @plain.avx2(
; CHECK-NOT: kernelpack_next_threads
; CHECK: call void @plain.loop
define void @plain(ptr %context) {
  ret void
}

declare void @kp.wait()
define void @spins(ptr %context) {
entry:
  call void @kp.wait()
  %threads = call i32 @__kp_block_size(i32 0)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, %threads
  %more = icmp ult i32 %next, 4096
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @waits_in_callee(ptr %context) {
  call void @helper()
  ret void
}

define internal void @helper() {
  call void @__kp_barrier()
  ret void
}
