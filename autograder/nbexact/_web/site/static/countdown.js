// The time left in a test.

import { $, announce, say, setText } from "./page.js";

// A screen reader hears of the time only as it falls below each of these minutes.
const ANNOUNCED = [1, 5, 15];
let before = null;

export function showTime(left) {
  const seconds = Math.max(0, Math.ceil(left));
  const two = (value) => String(value).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  const larger = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  setText($("#countdown"), `${larger}:${two(seconds % 60)}`);
  $("#countdown").className = `badge ${seconds <= 60 ? "none" : seconds <= 300 ? "some" : "open"}`;
  const passed = ANNOUNCED.find((each) => seconds <= 60 * each && before > 60 * each);
  if (passed && seconds) announce(say("minutes_left", { minutes: passed }));
  before = seconds;
}
