; PASSES: plan_variants split_regions choose_widths

@x = external global [0 x double]

; Two doubles go round, under a mask, and one comes out.
; CHECK-LABEL: ; Kernel crowded
; CHECK-NEXT: ; avx512, 32 lanes
; CHECK-NEXT: ; avx2, 16 lanes
define void @crowded(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr double, ptr @x, i32 %t
  %start = load double, ptr %own
  br label %loop
loop:
  %a = phi double [ %start, %entry ], [ %b, %loop ]
  %b = phi double [ 1.0, %entry ], [ %sum, %loop ]
  %sum = fadd double %a, %b
  %again = fcmp olt double %sum, 1.0e9
  br i1 %again, label %loop, label %done
done:
  store double %sum, ptr %own
  ret void
}

; CHECK-LABEL: ; Kernel short_with_rows
; CHECK: ; avx2, 32 lanes along a row, for rows of 17 or more
; CHECK-NEXT: ; avx2, 16 lanes
; CHECK-NEXT: ; avx2, 8 lanes
define void @short_with_rows(ptr %context) {
  %y = call i32 @__kp_thread_index(i32 1)
  store i32 %y, ptr @x
  ret void
}

; CHECK-LABEL: ; Kernel tile_of_16
; CHECK-NEXT: ; avx512, 16 lanes
; CHECK-NEXT: ; avx2, 16 lanes along a row, for rows of 2 or more
; CHECK-NOT: ; avx2
define void @tile_of_16(ptr %context) {
  %block = call i32 @__kp_block_index(i32 0)
  %t = call i32 @__kp_thread_index(i32 0)
  %y = call i32 @__kp_thread_index(i32 1)
  %left = shl i32 %block, 4
  %column = add i32 %left, %t
  %own = getelementptr i32, ptr @x, i32 %column
  store i32 %y, ptr %own
  ret void
}

; CHECK-LABEL: ; Kernel padded_tile_of_32
; CHECK-NEXT: ; avx512, 16 lanes
; CHECK-NEXT: ; avx2, 32 lanes along a row, for rows of 2 or more
; CHECK-NOT: ; avx2
define void @padded_tile_of_32(ptr %context) {
  %tile = call ptr @__kp_shared_base()
  %t = call i32 @__kp_thread_index(i32 0)
  %y = call i32 @__kp_thread_index(i32 1)
  %own = getelementptr [33 x i32], ptr %tile, i32 %y, i32 %t
  store i32 %y, ptr %own
  ret void
}

; Each thread takes two columns, so a row is shorter than the tile.
; CHECK-LABEL: ; Kernel two_columns_each
; CHECK: ; avx2, 8 lanes
define void @two_columns_each(ptr %context) {
  %block = call i32 @__kp_block_index(i32 0)
  %t = call i32 @__kp_thread_index(i32 0)
  %y = call i32 @__kp_thread_index(i32 1)
  %left = shl i32 %block, 4
  %column = add i32 %left, %t
  %first = getelementptr i32, ptr @x, i32 %column
  store i32 %y, ptr %first
  %second = getelementptr i32, ptr %first, i32 8
  store i32 %y, ptr %second
  ret void
}

; The rounds overlap, and fill the divider with fewer lanes.
; CHECK-LABEL: ; Kernel queued_divisions
; CHECK-NEXT: ; avx512, 32 lanes
; CHECK-NEXT: ; avx2, 16 lanes
define void @queued_divisions(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr double, ptr @x, i32 %t
  %start = load double, ptr %own
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %sum = phi double [ 1.0, %entry ], [ %more, %loop ]
  %count = sitofp i32 %i to double
  %term = fdiv double %start, %count
  %more = fadd double %sum, %term
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %done
done:
  store double %more, ptr %own
  ret void
}

; Each round waits for the last one's quotient.
; CHECK-LABEL: ; Kernel chained_divisions
; CHECK-NEXT: ; avx512, 32 lanes
; CHECK-NEXT: ; avx2, 32 lanes
define void @chained_divisions(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr double, ptr @x, i32 %t
  %start = load double, ptr %own
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %sum = phi double [ 1.0, %entry ], [ %more, %loop ]
  %count = sitofp i32 %i to double
  %term = fdiv double %start, %sum
  %more = fadd double %sum, %term
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %done
done:
  store double %more, ptr %own
  ret void
}
