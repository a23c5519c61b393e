;; Asks the host whether the interpreter may go on working and growing. interpreter.mjs links it in.
;; A refusal is a trap, since no script can catch one.
(module
  (import "quickjs" "memory" (memory 0))
  (import "env" "host_interrupt" (func $must_stop (result i32)))
  ;; This is the only module to which quickjs-wasi lets its caller add an import.
  (import "wasi_snapshot_preview1" "may_grow" (func $may_grow (param $pages i32) (result i32)))

  ;; The steps that are left until the next tick. TICKS_PER_MS in pkg-template/code/meter.ts depends on their number.
  (global $steps (mut i32) (i32.const 4000))

  (func $tick
    (loop $while_behind
      (if (call $must_stop) (then (unreachable)))
      (global.set $steps (i32.add (global.get $steps) (i32.const 4000)))
      (br_if $while_behind (i32.le_s (global.get $steps) (i32.const 0)))))

  (func $count (param $taken i32)
    (global.set $steps (i32.sub (global.get $steps) (local.get $taken)))
    (if (i32.le_s (global.get $steps) (i32.const 0)) (then (call $tick))))

  ;; Called at the start and the end of each function, and in each round of each loop.
  (func (export "log_execution") (param $place i32)
    (call $count (i32.const 1)))

  ;; These three stand in for the instructions of the same names. 16 bytes count as a step.
  (func (export "memory.copy") (param $to i32) (param $from i32) (param $length i32)
    (call $count (i32.shr_u (local.get $length) (i32.const 4)))
    (memory.copy (local.get $to) (local.get $from) (local.get $length)))

  (func (export "memory.fill") (param $to i32) (param $byte i32) (param $length i32)
    (call $count (i32.shr_u (local.get $length) (i32.const 4)))
    (memory.fill (local.get $to) (local.get $byte) (local.get $length)))

  (func (export "memory.grow") (param $pages i32) (result i32)
    (if (i32.eqz (call $may_grow (local.get $pages))) (then (unreachable)))
    (memory.grow (local.get $pages))))
