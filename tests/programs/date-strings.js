// Nothing that is printed here depends on the local time zone.
const fields = (date) => [date.getFullYear(), date.getMonth() + 1, date.getDate(), date.getHours(), date.getMinutes(), date.getSeconds()].join(" ");
for (const text of [
  "2024-03-05T14:07", "2024-03-05 14:07:09", "2024/3/5", "3/5/24", "3/5/99 2:07 PM", "March 5, 2024 12:00 am", "5 Mar 2024", "2024-3-5",
  "Tuesday, March 5, 2024 (a (nested) remark) 14:07", "Mar 2024", "3.5.2024", "5-Mar-2024", "Mar 5", "1999-", "March\u00A05 2024",
  "March 5th 2024", "13/13/2024", "2024-13-01", "2024-03-05T25:00", "3/5/2024 13:00 PM", "nonsense", "", "-000000-01-01T00:00:00Z",
]) console.log(escape(text), fields(new Date(text)));
for (const text of [
  "2024", "2024-03", "2024-02-31", "0001-01-01", "2024-03-05T24:00:00Z", "2024-03-05T14:07:09.123456+05:30", "2024-03-05t14:07-0100",
  "2024-03-05 14:07:09.5Z", "2024-03-05 14:07:09 +02:00", "Tue, 05 Mar 2024 14:07:09 GMT", "Mar 5 2024 14:07 PST", "5 Mar 2024 14:07 UTC+1",
  "Tue Mar 05 2024 14:07:09 GMT-0330 (Newfoundland Standard Time)", "+275760-09-13T00:00:00Z", "+275760-09-13T00:00:00.001Z",
]) console.log(text, new Date(text).toJSON());

for (const time of [-8.64e15, -62198755200000, -1, 951782400000, 253402300800000, 8.64e15]) {
  console.log(new Date(time).toISOString(), new Date(time).toUTCString());
}
for (const date of [new Date(2024, 2, 5, 0, 7, 9), new Date(200000, 11, 31, 12), new Date(-1, 0, 1, 23), new Date(NaN)]) {
  console.log(date.toLocaleString(), "|", date.toDateString(), "|", date.toTimeString().slice(0, 12));
}

// Splitting a time into fields and joining them again changes nothing, over the whole range.
let wrong = 0;
for (let time = -8.64e15; time < 8.64e15; time += 17123456789012) {
  const date = new Date(time);
  if (date.setUTCFullYear(date.getUTCFullYear()) !== time || Date.parse(date.toISOString()) !== time) wrong++;
}
console.log(wrong);
