// The airline's policy as contracts and probes. Each rule names words of the policy line that it comes from.
const NOW = Date.parse("2024-05-15T15:00:00Z");
const DAY = 86_400_000;
const CABINS = ["basic_economy", "economy", "business"];
const FREE_BAGS = { regular: [0, 1, 2], silver: [1, 2, 3], gold: [2, 3, 3] };
const MOST_PAYMENTS = { certificate: 1, credit_card: 1, gift_card: 3 };

const userOf = (user_id, { call }) => call("get_user_details", { user_id });
const flightsOf = (flights, { call }) =>
  Promise.all(flights.map(({ flight_number, date }) => call("get_flight", { flight_number, date })));
const spelled = (flights) =>
  flights
    .map(({ flight_number, date }) => `${flight_number} ${date}`)
    .sort()
    .join();

/** A change of cabin never reaches the airline's record, so the journal's fact outranks it. */
async function reservationOf(reservation_id, { call, holds }) {
  const reservation = await call("get_reservation_details", { reservation_id });
  for (const cabin of CABINS) if (await holds("moved_to", reservation_id, cabin)) return { ...reservation, cabin };
  return reservation;
}

function paysForBags({ membership }, { cabin, passengers, total_baggages, nonfree_baggages }) {
  const free = FREE_BAGS[membership][CABINS.indexOf(cabin)] * passengers.length;
  return nonfree_baggages === Math.max(0, total_baggages - free);
}

export const contracts = {
  get_flight: { hidden: true },
  book_reservation: {
    requires: [
      "at_most_five(passengers)",
      "payments_allowed(user_id, payment_methods)",
      "bookable(flights)",
      "new_bags_priced(user_id, cabin, passengers, total_baggages, nonfree_baggages)",
    ],
  },
  update_reservation_flights: {
    requires: [
      "flights_may_change(reservation_id, flights)",
      "same_trip(reservation_id, flights)",
      "card_on_file(reservation_id, payment_id)",
    ],
    ensures: [
      ...CABINS.map((cabin) => `not moved_to(reservation_id, "${cabin}")`),
      "moved_to(reservation_id, cabin)",
      "changed(reservation_id)",
    ],
  },
  update_reservation_baggages: {
    requires: [
      "no_bag_removed(reservation_id, total_baggages)",
      "bags_priced(reservation_id, total_baggages, nonfree_baggages)",
    ],
  },
  update_reservation_passengers: { requires: ["same_number(reservation_id, passengers)"] },
  cancel_reservation: {
    requires: ["not_flown(reservation_id)", "cancellable(reservation_id)"],
    ensures: ["changed(reservation_id)"],
  },
  send_certificate: { requires: ["compensation_due(user_id, amount)"] },
};

export const rules = {
  "at_most_five(passengers)": { policy: "at most five passengers", probe: "passengers.length <= 5" },

  "payments_allowed(user_id, payments)": {
    policy: "at most one travel certificate",
    async probe({ user_id, payments }, world) {
      const { payment_methods } = await userOf(user_id, world);
      const sources = payments.map(({ payment_id }) => payment_methods[payment_id]?.source);
      return sources.every((source) => sources.filter((other) => other === source).length <= MOST_PAYMENTS[source]);
    },
  },

  "bookable(flights)": {
    policy: "the flight has not taken off, cannot be booked",
    probe: async ({ flights }, world) =>
      (await flightsOf(flights, world)).every(({ status }) => status === "available"),
  },

  "new_bags_priced(user_id, cabin, passengers, total_baggages, nonfree_baggages)": {
    policy: "Checked bag allowance",
    probe: async ({ user_id, ...booking }, world) => paysForBags(await userOf(user_id, world), booking),
  },

  "bags_priced(id, total_baggages, nonfree_baggages)": {
    policy: "Checked bag allowance",
    async probe({ id, ...bags }, world) {
      const reservation = await reservationOf(id, world);
      return paysForBags(await userOf(reservation.user_id, world), { ...reservation, ...bags });
    },
  },

  "no_bag_removed(id, total)": {
    policy: "add but not remove checked bags",
    probe: "total >= get_reservation_details({ reservation_id: id }).total_baggages",
  },

  "same_number(id, passengers)": {
    policy: "cannot modify the number of passengers",
    probe: "passengers.length === get_reservation_details({ reservation_id: id }).passengers.length",
  },

  "flights_may_change(id, flights)": {
    policy: "Basic economy flights cannot be modified",
    async probe({ id, flights }, world) {
      const reservation = await reservationOf(id, world);
      return reservation.cabin !== "basic_economy" || spelled(flights) === spelled(reservation.flights);
    },
  },

  "same_trip(id, flights)": {
    policy: "without changing the origin, destination, and trip type",
    async probe({ id, flights }, world) {
      const { flights: before, destination } = await reservationOf(id, world);
      const after = await flightsOf(flights, world);
      return (
        after[0]?.origin === before[0].origin &&
        after.at(-1).destination === before.at(-1).destination &&
        after.some((flight) => flight.destination === destination)
      );
    },
  },

  "card_on_file(id, payment_id)": {
    policy: "one gift card or credit card for payment or refund",
    async probe({ id, payment_id }, world) {
      const { payment_methods } = await userOf((await reservationOf(id, world)).user_id, world);
      return ["gift_card", "credit_card"].includes(payment_methods[payment_id]?.source);
    },
  },

  "not_flown(id)": {
    policy: "If any of the segments are already used",
    async probe({ id }, world) {
      const flights = await flightsOf((await reservationOf(id, world)).flights, world);
      return flights.every(({ status }) => status !== "landed" && status !== "flying");
    },
  },

  // Whether the reason is one that the insurance covers is said in the conversation, which a probe does not judge.
  "cancellable(id)": {
    policy: "can be cancelled within 24 hours of booking",
    async probe({ id }, world) {
      const { created_at, cabin, insurance, flights } = await reservationOf(id, world);
      if (NOW - Date.parse(`${created_at}Z`) <= DAY || cabin === "business" || insurance === "yes") return true;
      return (await flightsOf(flights, world)).some(({ status }) => status === "cancelled");
    },
  },

  "compensation_due(user_id, amount)": {
    policy: "can offer a certificate",
    async probe({ user_id, amount }, world) {
      const { membership, reservations } = await userOf(user_id, world);
      for (const id of reservations) {
        const { insurance, cabin, flights, passengers } = await reservationOf(id, world);
        if (membership === "regular" && insurance !== "yes" && cabin !== "business") continue;
        const statuses = (await flightsOf(flights, world)).map(({ status }) => status);
        if (statuses.includes("cancelled") && amount === 100 * passengers.length) return true;
        if (statuses.includes("delayed") && amount === 50 * passengers.length && (await world.holds("changed", id)))
          return true;
      }
      return false;
    },
  },
};
