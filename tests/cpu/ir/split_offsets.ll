; PASSES: plan_variants split_offsets

@x = external global [0 x i32]

; CHECK: [[WIDE:%.+]] = sext i32 %i to i64
; CHECK: [[BASE:%.+]] = getelementptr i32, ptr @x, i64 [[WIDE]]
; CHECK: getelementptr i8, ptr [[BASE]], i64 4
; CHECK: getelementptr i8, ptr [[BASE]], i64 -8
; CHECK: %may_wrap = add i32 %i, 3
define void @neighbours(ptr %context) {
  %i = load i32, ptr @x
  %right = add nsw i32 %i, 1
  %right64 = sext i32 %right to i64
  %first = getelementptr i32, ptr @x, i64 %right64
  store i32 1, ptr %first
  %left = add nsw i32 %i, -2
  %left64 = sext i32 %left to i64
  %second = getelementptr i32, ptr @x, i64 %left64
  store i32 2, ptr %second
  %may_wrap = add i32 %i, 3
  %may_wrap64 = sext i32 %may_wrap to i64
  %third = getelementptr i32, ptr @x, i64 %may_wrap64
  store i32 3, ptr %third
  ret void
}
