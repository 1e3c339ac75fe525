; A robot arm that holds one block at a time.
(define (domain blocks)
  (:requirements :strips :typing)
  (:types block)
  (:predicates (on ?block ?below - block) (on-table ?block - block) (clear ?block - block)
               (holding ?block - block) (hand-empty))

  (:action pick-up
    :parameters (?block - block)
    :precondition (and (hand-empty) (clear ?block) (on-table ?block))
    :effect (and (holding ?block) (not (hand-empty)) (not (clear ?block)) (not (on-table ?block))))

  (:action put-down
    :parameters (?block - block)
    :precondition (holding ?block)
    :effect (and (hand-empty) (clear ?block) (on-table ?block) (not (holding ?block))))

  (:action unstack
    :parameters (?block ?below - block)
    :precondition (and (hand-empty) (clear ?block) (on ?block ?below))
    :effect (and (holding ?block) (clear ?below) (not (hand-empty)) (not (clear ?block)) (not (on ?block ?below))))

  (:action stack
    :parameters (?block ?below - block)
    :precondition (and (holding ?block) (clear ?below))
    :effect (and (hand-empty) (clear ?block) (on ?block ?below) (not (holding ?block)) (not (clear ?below)))))
