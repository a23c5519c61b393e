;; Asks the host whether the interpreter may go on working and growing. interpreter.mjs links it in.
;; A refusal is a trap, since no script can catch one.
(module
  (import "env" "host_interrupt" (func $must_stop (result i32)))
  ;; This is the only module to which quickjs-wasi lets its caller add an import.
  (import "wasi_snapshot_preview1" "may_grow" (func $may_grow (param $pages i32) (result i32)))

  ;; The steps that are left until the next tick. TICKS_PER_MS in pkg-template/code/meter.ts depends on their number.
  (global $steps (mut i32) (i32.const 4000))

  (func $tick
    (global.set $steps (i32.const 4000))
    (if (call $must_stop) (then (unreachable))))

  ;; One step. It is called at the start and the end of each function, and in each round of each loop.
  (func (export "log_execution") (param $place i32)
    (global.set $steps (i32.sub (global.get $steps) (i32.const 1)))
    (if (i32.eqz (global.get $steps)) (then (call $tick))))

  (func (export "memory_grow_pre") (param $place i32) (param $pages i32) (result i32)
    (if (i32.eqz (call $may_grow (local.get $pages))) (then (unreachable)))
    (local.get $pages))

  (func (export "memory_grow_post") (param $place i32) (param $result i32) (result i32)
    (local.get $result)))
