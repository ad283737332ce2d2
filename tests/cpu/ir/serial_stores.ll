; PASSES: plan_variants serialize_loops twin_callees

@x = external global [0 x i32]
@y = external global [0 x i32]

; The store always runs, and the condition chooses its address.
; CHECK: define internal void @mark_unvisited.{{.*}}.loop(
; CHECK: [[NOWHERE:%.+]] = alloca i32
; CHECK: [[PLACE:%.+]] = select i1 %is_new, ptr %target, ptr [[NOWHERE]], !unpredictable
; CHECK-NEXT: store i32 1, ptr [[PLACE]]
define void @mark_unvisited(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr i32, ptr @x, i32 %t
  %start = load i32, ptr %own
  br label %loop
loop:
  %j = phi i32 [ %start, %entry ], [ %next, %onward ]
  %source = getelementptr i32, ptr @x, i32 %j
  %other = load i32, ptr %source
  %is_new = icmp sgt i32 %other, 0
  br i1 %is_new, label %mark, label %onward
mark:
  %target = getelementptr i32, ptr @y, i32 %other
  store i32 1, ptr %target
  br label %onward
onward:
  %next = add i32 %j, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
