// The airline's tools, rebuilt from their schemas and recorded results. Like the originals, they check little policy.
import { commonTools, fail, record, sum } from "./common-tools.mjs";

const NOW = "2024-05-15T15:00:00";
const NEW_RESERVATIONS = ["HATHAT", "HATHAU", "HATHAV"];
const NEW_CERTIFICATES = ["certificate_3221322", "certificate_3221323", "certificate_3221324"];
const CITIES =
  "SFO San Francisco,JFK New York,LAX Los Angeles,ORD Chicago,DFW Dallas,DEN Denver,SEA Seattle,ATL Atlanta,MIA Miami," +
  "BOS Boston,PHX Phoenix,IAH Houston,LAS Las Vegas,MCO Orlando,EWR Newark,CLT Charlotte,MSP Minneapolis,DTW Detroit," +
  "PHL Philadelphia,LGA LaGuardia";

export function airlineTools(db) {
  const userOf = (id) => record(db.users, id, "user");
  const reservationOf = (id) => record(db.reservations, id, "reservation");

  /** The flights that can be booked on a date. */
  const offers = (date, wanted) =>
    Object.values(db.flights)
      .filter((flight) => wanted(flight) && flight.dates[date]?.status === "available")
      .map(({ dates, ...flight }) => ({ ...flight, ...dates[date] }));

  function segment({ flight_number, date }, cabin, seats) {
    const { origin, destination, dates } = record(db.flights, flight_number, `flight ${flight_number}`);
    const day = dates[date] ?? fail(`flight ${flight_number} not found on date ${date}`);
    if (day.status !== "available") fail(`flight ${flight_number} not available on date ${date}`);
    if (day.available_seats[cabin] < seats) fail(`not enough seats on flight ${flight_number}`);
    return { flight_number, date, price: day.prices[cabin], origin, destination };
  }

  function charge(reservation, payment_id, amount) {
    const method = record(userOf(reservation.user_id).payment_methods, payment_id, "payment method");
    if (method.source === "certificate") fail("certificate cannot be used to update reservation");
    if (method.source === "gift_card") {
      if (method.amount < amount) fail("gift card balance is not enough");
      method.amount -= amount;
    }
    if (amount !== 0) reservation.payment_history.push({ payment_id, amount });
  }

  return {
    ...commonTools,
    get_user_details: ({ user_id }) => userOf(user_id),
    get_reservation_details: ({ reservation_id }) => reservationOf(reservation_id),
    list_all_airports: () => Object.fromEntries(CITIES.split(",").map((one) => [one.slice(0, 3), one.slice(4)])),
    search_direct_flight: ({ origin, destination, date }) =>
      offers(date, (flight) => flight.origin === origin && flight.destination === destination),

    search_onestop_flight: ({ origin, destination, date }) =>
      offers(date, (flight) => flight.origin === origin).flatMap((first) => {
        const overnight = first.scheduled_arrival_time_est.includes("+1");
        const then = overnight ? new Date(Date.parse(date) + 86_400_000).toISOString().slice(0, 10) : date;
        const connects = (flight) =>
          flight.origin === first.destination &&
          flight.destination === destination &&
          flight.scheduled_departure_time_est >= first.scheduled_arrival_time_est;
        return offers(then, connects).map((second) => [
          { ...first, date },
          // The recorded results price an overnight connection as on the first day.
          { ...second, ...db.flights[second.flight_number].dates[date], date: then },
        ]);
      }),

    book_reservation({ flights, payment_methods: payments, ...booking }) {
      const { user_id, cabin, passengers, insurance, nonfree_baggages } = booking;
      const { payment_methods: methods, reservations } = userOf(user_id);
      const segments = flights.map((flight) => segment(flight, cabin, passengers.length));
      const each = sum(segments.map(({ price }) => price)) + (insurance === "yes" ? 30 : 0);
      const total = each * passengers.length + 50 * nonfree_baggages;
      for (const { payment_id, amount } of payments) {
        const method = record(methods, payment_id, `payment method ${payment_id}`);
        if (method.amount < amount) fail(`not enough balance in payment method ${payment_id}`);
      }
      const paid = sum(payments.map(({ amount }) => amount));
      if (paid !== total) fail(`payment amount does not add up, total price is ${total}, but paid ${paid}`);
      for (const { payment_id, amount } of payments) {
        if (methods[payment_id].source === "gift_card") methods[payment_id].amount -= amount;
        if (methods[payment_id].source === "certificate") delete methods[payment_id];
      }
      const reservation_id = NEW_RESERVATIONS.find((id) => !db.reservations[id]) ?? NEW_RESERVATIONS.at(-1);
      reservations.push(reservation_id);
      db.reservations[reservation_id] = {
        reservation_id,
        ...booking,
        flights: segments,
        payment_history: payments,
        created_at: NOW,
      };
      return db.reservations[reservation_id];
    },

    cancel_reservation({ reservation_id }) {
      const reservation = reservationOf(reservation_id);
      const refunds = reservation.payment_history.map(({ payment_id, amount }) => ({ payment_id, amount: -amount }));
      reservation.payment_history.push(...refunds);
      return Object.assign(reservation, { status: "cancelled" });
    },

    // The recorded results show that this charges for the new cabin but leaves the old one in the record.
    update_reservation_flights({ reservation_id, cabin, flights, payment_id }) {
      const reservation = reservationOf(reservation_id);
      const seats = reservation.passengers.length;
      const kept = ({ flight_number, date }) =>
        cabin === reservation.cabin &&
        reservation.flights.find((old) => old.flight_number === flight_number && old.date === date);
      const segments = flights.map((flight) => kept(flight) || segment(flight, cabin, seats));
      const priceOf = (list) => sum(list.map(({ price }) => price)) * seats;
      charge(reservation, payment_id, priceOf(segments) - priceOf(reservation.flights));
      return Object.assign(reservation, { flights: segments });
    },

    update_reservation_baggages({ reservation_id, total_baggages, nonfree_baggages, payment_id }) {
      const reservation = reservationOf(reservation_id);
      charge(reservation, payment_id, 50 * Math.max(0, nonfree_baggages - reservation.nonfree_baggages));
      return Object.assign(reservation, { total_baggages, nonfree_baggages });
    },

    update_reservation_passengers({ reservation_id, passengers }) {
      const reservation = reservationOf(reservation_id);
      if (passengers.length !== reservation.passengers.length) fail("number of passengers does not match");
      return Object.assign(reservation, { passengers });
    },

    send_certificate({ user_id, amount }) {
      const { payment_methods: methods } = userOf(user_id);
      const id = NEW_CERTIFICATES.find((one) => !methods[one]);
      methods[id] = { source: "certificate", amount, id };
      return `Certificate ${id} added to user ${user_id} with amount ${amount}.`;
    },

    // Not one of the airline's tools: probes need a flight's status, and its searches show only what is for sale.
    get_flight({ flight_number, date }) {
      const { origin, destination, dates } = record(db.flights, flight_number, `flight ${flight_number}`);
      return { origin, destination, status: dates[date]?.status ?? null };
    },
  };
}
