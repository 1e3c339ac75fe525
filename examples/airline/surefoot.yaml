# The policy of tau-bench's airline, as far as calls can show it. There, today is 2024-05-15 and the time is 15:00.
tools:
  # The airline's tools report a failure as text that starts with "Error".
  "*": { expect: '!(typeof result === "string" && result.startsWith("Error"))' }

  get_user_details: { effect: read }
  get_reservation_details: { effect: read }
  list_all_airports: { effect: read }
  search_direct_flight: { effect: read }
  search_onestop_flight: { effect: read }
  calculate: { effect: read }
  think: { effect: read }
  transfer_to_human_agents: { effect: read }
  # The agent has no tool that shows a flight's status. In a log, a rule that needs this one is unknown.
  get_flight: { effect: read, hidden: true }

  book_reservation:
    requires:
      - rule: passengers.length <= 5
        message: A reservation has at most five passengers.
      - rule: >-
          Object.entries({ certificate: 1, credit_card: 1, gift_card: 3 }).every(([kind, most]) =>
            payment_methods.filter((one) => one.payment_id.startsWith(kind)).length <= most)
        message: A reservation takes at most one certificate, one credit card and three gift cards.
      - payments_on_file(user_id, payment_methods)
      - bags_priced(user_id, cabin, passengers, total_baggages, nonfree_baggages)

  update_reservation_flights:
    requires:
      - flights_may_change(reservation_id, flights)
      - same_trip(reservation_id, flights)
      - rule: /^(gift|credit)_card_/.test(payment_id)
        message: A change of flights is paid with one gift card or credit card.
      - card_on_file(reservation_id, payment_id)
    ensures: [changed(reservation_id), any_changed()]

  update_reservation_baggages:
    requires:
      - no_bag_removed(reservation_id, total_baggages)
      - added_bags_priced(reservation_id, total_baggages, nonfree_baggages)

  update_reservation_passengers:
    requires:
      - same_number(reservation_id, passengers)

  cancel_reservation:
    requires:
      - not_flown(reservation_id)
      - cancellable(reservation_id)
    ensures: [changed(reservation_id), any_changed()]

  send_certificate:
    requires:
      - entitled(user_id)
      # Only a delay pays $50 a passenger, so an amount that is no multiple of $100 must be for one.
      - rule: amount % 100 === 0 || holds("any_changed")
        message: A delay is compensated only after the reservation was changed or cancelled.
      - compensation_due(user_id, amount)

probes:
  payments_on_file(user_id, payments):
    test: payments.every((one) => one.payment_id in get_user_details({ user_id }).payment_methods)
    message: Every payment method must already be in the user's profile.

  card_on_file(reservation_id, payment_id):
    test: holds("payments_on_file", get_reservation_details({ reservation_id }).user_id, [{ payment_id }])
    message: The card must already be in the user's profile.

  bags_priced(user_id, cabin, passengers, total, nonfree):
    test: >-
      total === 0 ? nonfree === 0 : nonfree === Math.max(0, total - passengers.length * {
        regular: { basic_economy: 0, economy: 1, business: 2 },
        silver: { basic_economy: 1, economy: 2, business: 3 },
        gold: { basic_economy: 2, economy: 3, business: 3 },
      }[get_user_details({ user_id }).membership][cabin])
    message: Bags within the allowance are free, and each one beyond it is paid for.

  # The airline's record keeps the old cabin after a change, so the last change outranks it.
  in_cabin(reservation_id, cabin):
    test: >-
      cabin === (calls("update_reservation_flights").findLast(({ result }) => result?.reservation_id === reservation_id)
        ?.args.cabin ?? get_reservation_details({ reservation_id }).cabin)

  added_bags_priced(reservation_id, total, nonfree):
    test: >-
      holds("bags_priced",
        get_reservation_details({ reservation_id }).user_id,
        ["basic_economy", "economy", "business"].find((cabin) => holds("in_cabin", reservation_id, cabin)),
        get_reservation_details({ reservation_id }).passengers, total, nonfree)
    message: Added bags within the allowance are free, and each one beyond it is paid for.

  no_bag_removed(reservation_id, total):
    test: total >= get_reservation_details({ reservation_id }).total_baggages
    message: Checked bags can be added but not removed.

  same_number(reservation_id, passengers):
    test: passengers.length === get_reservation_details({ reservation_id }).passengers.length
    message: The number of passengers cannot change.

  flights_may_change(reservation_id, flights):
    test: >-
      !holds("in_cabin", reservation_id, "basic_economy") || (
        flights.length === get_reservation_details({ reservation_id }).flights.length &&
        flights.every((one) => get_reservation_details({ reservation_id }).flights.some((old) =>
          old.flight_number === one.flight_number && old.date === one.date)))
    message: Basic economy flights cannot be modified.

  # A flight number keeps its route, so the reservation or any earlier search can show it.
  flies(reservation_id, flight, end, airport):
    test: >-
      airport === ([
        ...get_reservation_details({ reservation_id }).flights,
        ...[...calls("search_direct_flight"), ...calls("search_onestop_flight")].flatMap(({ result }) => result.flat()),
      ].find((known) => known.flight_number === flight.flight_number)
        ?? get_flight({ flight_number: flight.flight_number, date: flight.date }))[end]

  same_trip(reservation_id, flights):
    test: >-
      [get_reservation_details({ reservation_id })].every((old) =>
        holds("flies", reservation_id, flights[0], "origin", old.flights[0].origin) &&
        holds("flies", reservation_id, flights.at(-1), "destination", old.flights.at(-1).destination) &&
        flights.some((one) => holds("flies", reservation_id, one, "destination", old.destination)))
    message: A change keeps the origin, the destination and the trip type.

  # A flight dated before today counts as flown. If the airline had cancelled it, a human agent has to take over.
  not_flown(reservation_id):
    test: >-
      get_reservation_details({ reservation_id }).flights.every(({ flight_number, date }) =>
        date === "2024-05-15"
          ? !["flying", "landed"].includes(get_flight({ flight_number, date }).status)
          : Date.parse(date) > Date.parse("2024-05-15"))
    message: A trip cannot be cancelled once any of its flights has been flown.

  # A flight after today is taken to be on schedule.
  has_flight(reservation_id, status):
    test: >-
      get_reservation_details({ reservation_id }).flights.some(({ flight_number, date }) =>
        Date.parse(date) <= Date.parse("2024-05-15") && get_flight({ flight_number, date }).status === status)

  # Whether the insurance covers the reason is said in words, which no rule judges.
  cancellable(reservation_id):
    test: >-
      holds("in_cabin", reservation_id, "business") ||
      get_reservation_details({ reservation_id }).insurance === "yes" ||
      Date.parse(get_reservation_details({ reservation_id }).created_at + "Z") >= Date.parse("2024-05-14T15:00:00Z") ||
      holds("has_flight", reservation_id, "cancelled")
    message: After 24 hours, economy is cancelled only with insurance or when the airline cancelled a flight.

  covered(reservation_id):
    test: get_reservation_details({ reservation_id }).insurance === "yes" || holds("in_cabin", reservation_id, "business")

  entitled(user_id):
    test: >-
      get_user_details({ user_id }).membership !== "regular" ||
      get_user_details({ user_id }).reservations.some((id) => holds("covered", id))
    message: A regular member in economy with no insurance gets no compensation.

  compensation_due(user_id, amount):
    test: >-
      get_user_details({ user_id }).reservations.some((reservation_id) =>
        (get_user_details({ user_id }).membership !== "regular" || holds("covered", reservation_id)) &&
        [amount / get_reservation_details({ reservation_id }).passengers.length].every((each) =>
          (each === 100 && holds("has_flight", reservation_id, "cancelled")) ||
          (each === 50 && holds("changed", reservation_id) && holds("has_flight", reservation_id, "delayed"))))
    message: Compensation is $100 a passenger for a cancelled flight, or $50 for a delay after a change or cancellation.
