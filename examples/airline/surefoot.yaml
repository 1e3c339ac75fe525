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
      - rule: payment_methods.every((one) => one.payment_id in get_user_details({ user_id }).payment_methods)
        message: Every payment method must already be in the user's profile.
      - rule: flights.every(({ flight_number, date }) => for_sale(flight_number, date))
        message: Only a flight whose status is "available" can be booked.
      - rule: bags_priced(user_id, cabin, passengers, total_baggages, nonfree_baggages)
        message: Bags within the allowance are free, and each one beyond it is paid for.

  update_reservation_flights:
    requires:
      - rule: trip(reservation_id, "flights_may_change", flights)
        message: Basic economy flights cannot be modified.
      - rule: trip(reservation_id, "same_route", flights)
        message: A change keeps the origin, the destination and the trip type.
      - rule: /^(gift|credit)_card_/.test(payment_id) && trip(reservation_id, "card_on_file", payment_id)
        message: A change of flights is paid with one gift card or credit card from the user's profile.
    ensures: [changed(reservation_id), any_changed()]

  update_reservation_baggages:
    requires:
      - rule: trip(reservation_id, "no_bag_removed", total_baggages)
        message: Checked bags can be added but not removed.
      - rule: trip(reservation_id, "added_bags_priced", total_baggages, nonfree_baggages)
        message: Added bags within the allowance are free, and each one beyond it is paid for.

  update_reservation_passengers:
    requires:
      - rule: trip(reservation_id, "same_number", passengers)
        message: The number of passengers cannot change.

  cancel_reservation:
    requires:
      - rule: trip(reservation_id, "not_flown")
        message: A trip cannot be cancelled once any of its flights has been flown.
      - rule: trip(reservation_id, "cancellable")
        message: After 24 hours, economy is cancelled only with insurance or when the airline cancelled a flight.
    ensures: [changed(reservation_id), any_changed()]

  send_certificate:
    requires:
      - rule: get_user_details({ user_id }).reservations.some((id) => trip(id, "entitled"))
        message: A regular member in economy with no insurance gets no compensation.
      # Only a delay pays $50 a passenger, so an amount that is no multiple of $100 must be for one.
      - rule: amount % 100 === 0 || holds("any_changed")
        message: A delay is compensated only after the reservation was changed or cancelled.
      - rule: get_user_details({ user_id }).reservations.some((id) => trip(id, "compensation_due", amount))
        message: Compensation is $100 a passenger for a cancelled flight, or $50 for a delay.

probes:
  # Asks the probe named `test` about a reservation as the conversation has left it: what was read or booked, with the
  # changes since. So a second change needs no second read. It assumes that nobody else changes it meanwhile.
  trip(id, test, a, b): >-
    [(tool) => calls(tool).findLast(({ result }) => result?.reservation_id === id)].every((last) => holds(test, {
      ...(last("get_reservation_details")?.result ?? last("book_reservation")?.result ??
        last("update_reservation_flights")?.result ?? get_reservation_details({ reservation_id: id })),
      ...(last("update_reservation_flights") && {
        flights: last("update_reservation_flights").result.flights,
        cabin: last("update_reservation_flights").args.cabin,
      }),
      ...(last("update_reservation_baggages") && { total_baggages: last("update_reservation_baggages").args.total_baggages }),
    }, a, b))

  # The searches list only flights that are available.
  for_sale(flight_number, date): >-
    [...calls("search_direct_flight"), ...calls("search_onestop_flight")].some(({ args, result }) =>
      result.flat().some((one) => one.flight_number === flight_number && (one.date ?? args.date) === date)) ||
    get_flight({ flight_number, date }).status === "available"

  bags_priced(user_id, cabin, passengers, total, nonfree): >-
    total === 0 ? nonfree === 0 : nonfree === Math.max(0, total - passengers.length * {
      regular: { basic_economy: 0, economy: 1, business: 2 },
      silver: { basic_economy: 1, economy: 2, business: 3 },
      gold: { basic_economy: 2, economy: 3, business: 3 },
    }[get_user_details({ user_id }).membership][cabin])
  added_bags_priced(old, total, nonfree): bags_priced(old.user_id, old.cabin, old.passengers, total, nonfree)
  no_bag_removed(old, total): total >= old.total_baggages
  same_number(old, passengers): passengers.length === old.passengers.length
  card_on_file(old, payment_id): >-
    payment_id in get_user_details({ user_id: old.user_id }).payment_methods

  flights_may_change(old, flights): >-
    old.cabin !== "basic_economy" || (flights.length === old.flights.length &&
      flights.every((one) => old.flights.some((kept) => kept.flight_number === one.flight_number && kept.date === one.date)))
  same_route(old, flights): >-
    flies(old, flights[0], "origin", old.flights[0].origin) &&
    flies(old, flights.at(-1), "destination", old.flights.at(-1).destination) &&
    flights.some((one) => flies(old, one, "destination", old.destination))
  # A flight number keeps its route, so the reservation or any earlier search can show it.
  flies(old, flight, end, airport): >-
    airport === ([
      ...old.flights,
      ...[...calls("search_direct_flight"), ...calls("search_onestop_flight")].flatMap(({ result }) => result.flat()),
    ].find((known) => known.flight_number === flight.flight_number)
      ?? get_flight({ flight_number: flight.flight_number, date: flight.date }))[end]

  # A flight dated before today counts as flown. If the airline had cancelled it, a human agent has to take over.
  not_flown(old): >-
    old.flights.every(({ flight_number, date }) => date === "2024-05-15"
      ? !["flying", "landed"].includes(get_flight({ flight_number, date }).status)
      : Date.parse(date) > Date.parse("2024-05-15"))
  # A flight after today is taken to be on schedule.
  has_flight(old, status): >-
    old.flights.some(({ flight_number, date }) =>
      Date.parse(date) <= Date.parse("2024-05-15") && get_flight({ flight_number, date }).status === status)
  # Whether the insurance covers the reason is said in words, which no rule judges.
  cancellable(old): >-
    old.cabin === "business" || old.insurance === "yes" ||
    Date.parse(old.created_at + "Z") >= Date.parse("2024-05-14T15:00:00Z") || has_flight(old, "cancelled")

  entitled(old): >-
    old.cabin === "business" || old.insurance === "yes" || get_user_details({ user_id: old.user_id }).membership !== "regular"
  compensation_due(old, amount): >-
    entitled(old) && (
      (amount === 100 * old.passengers.length && has_flight(old, "cancelled")) ||
      (amount === 50 * old.passengers.length && holds("changed", old.reservation_id) && has_flight(old, "delayed")))
