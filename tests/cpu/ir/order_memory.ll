; TARGET: cpu_aarch64
; PASSES: choose_processor order_memory

; CHECK-LABEL: define void @atomics(
; CHECK-NEXT: atomicrmw add ptr %p, i32 1 seq_cst
; CHECK-NEXT: cmpxchg ptr %p, i32 0, i32 1 seq_cst seq_cst
; CHECK-NEXT: load atomic i32, ptr %p seq_cst
; CHECK-NEXT: store atomic i32 1, ptr %p seq_cst
define void @atomics(ptr %p) {
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %swapped = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  %seen = load atomic i32, ptr %p monotonic, align 4
  store atomic i32 1, ptr %p monotonic, align 4
  ret void
}

; CHECK-LABEL: define void @flags(
; CHECK-NEXT: load volatile
; CHECK-NEXT: fence acquire
; CHECK-NEXT: store i32
; CHECK-NEXT: fence release
; CHECK-NEXT: store volatile
; CHECK-NEXT: ret void
define void @flags(ptr %flag, ptr %data) {
  %seen = load volatile i32, ptr %flag
  store i32 %seen, ptr %data
  store volatile i32 1, ptr %flag
  ret void
}

; CHECK-LABEL: define void @one_core(
; CHECK-NOT: fence
; CHECK: atomicrmw add ptr %shared, i32 1 monotonic
define void @one_core(ptr %shared) {
  %local = alloca i32
  store volatile i32 1, ptr %local
  %seen = load volatile i32, ptr %shared, !kp.private !{}
  %old = atomicrmw add ptr %shared, i32 1 monotonic, !kp.private !{}
  ret void
}
