// Reads the Paddle stand-in with Paddle's own SDK, and prints what that made of it.
const [sdk, url, key, setting, from] = process.argv.slice(2);
const paddle = new (require(sdk).Paddle)(key, { environment: url });

(async () => {
  for (const s of await paddle.notificationSettings.list()) console.log(s.id, s.type, s.destination, s.active);
  const all = [];
  const query = { notificationSettingId: [setting], from, perPage: 2, orderBy: "id[DESC]" };
  for await (const n of paddle.notifications.list(query)) all.push(n);
  for (const n of all) {
    const one = await paddle.notifications.get(n.id);
    const replay = await paddle.notifications.replay(n.id).then((r) => r.notificationId, (error) => error.code);
    console.log(one.payload.eventId, n.type, n.status, n.origin, new Date(n.occurredAt) >= new Date(from), replay);
  }
})();
