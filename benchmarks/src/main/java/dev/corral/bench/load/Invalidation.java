package dev.corral.bench.load;

import dev.corral.AsyncCache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.bench.Plan;
import dev.corral.bench.load.FanOut.Offer;
import dev.corral.bench.load.FanOut.Result;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.CorralClient;
import dev.corral.bench.peer.Product;
import dev.corral.bench.report.Report;
import dev.corral.bench.report.Sample;
import dev.corral.bench.report.Table;
import dev.corral.testing.RedisServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Whether one Redis can tell 1,000 nodes of 5,000 evictions a second, and at what price. */
public final class Invalidation implements AutoCloseable {
  private static final int MEASURED = 256;
  private static final int FLEET = 1_000;
  private static final int WANTED = 5_000;
  private static final int PUBLISHERS = 4;

  /** Above this many keys a message, the publishers no longer stand for a large fleet. */
  private static final double MOST_MERGED = 1.05;

  private static final Offer SATURATING = single("Single, saturated", Integer.MAX_VALUE);
  private static final Offer STEADY = single("Single, 5,000 a second", WANTED);
  private static final Offer MERGED = new Offer("Merged, saturated", Integer.MAX_VALUE, 1, true);

  private final RedisServer redis = RedisServer.start();
  private final List<CacheManager> managers = new ArrayList<>();
  private final Table trials =
      new Table(
          "Subscribers",
          "Evictions",
          "Keys/s",
          "Keys a message",
          "Redis's CPU",
          "us a delivery",
          "Bytes a delivery",
          "Gbit/s",
          "Delivery, median and p99, ms",
          "`PING`, median and p99, ms");
  private final Report report;
  private final int millis;

  private Invalidation(Report report, int millis) {
    this.report = report;
    this.millis = millis;
  }

  public static void run(Plan plan, Report report) throws IOException, InterruptedException {
    if (plan.among(Contender.CORRAL).isEmpty()) {
      report.say("Not run: it measures Corral alone.");
      return;
    }
    try (var fleet = new Invalidation(report, plan.pick(6_000, 1_500))) {
      fleet.survey();
    }
  }

  private static Offer single(String title, int keysPerSecond) {
    return new Offer(title, keysPerSecond, 1, false);
  }

  private void survey() throws IOException, InterruptedException {
    double heartbeats = heartbeatCores();
    resize(PUBLISHERS);
    for (Offer warmUp : List.of(STEADY, MERGED, SATURATING)) {
      FanOut.run(redis, nodes(), 2 * PUBLISHERS, warmUp, millis);
    }
    report.say(trials);
    report.say("A delivery is one key told to one subscriber.");
    Result single = trial(MEASURED, SATURATING);
    Result merged = trial(MEASURED, MERGED);
    trial(MEASURED, STEADY);
    Result saturated = trial(FLEET, SATURATING);
    trial(FLEET, MERGED);
    trial(FLEET, STEADY);
    // The subscribers send no heartbeats, so further evictions take that share of the core.
    int burdened = WANTED + (int) (1e6 * heartbeats / (saturated.microsPerDelivery() * FLEET));
    Result steady =
        trial(
            FLEET,
            single("Single, " + Sample.text(burdened) + " a second, for the heartbeats", burdened));
    trial(FLEET, single("Single, 1,000 a second", 1_000));
    trial(FLEET, single("Single, 100 a second", 100));
    trial(FLEET / 2, single("Single, 2,500 a second", WANTED / 2));
    trial(FLEET, new Offer("`evictAll` of 10, 5,000 keys a second", WANTED, 10, false));

    var table =
        new Table(
            "1,000 nodes with their heartbeats",
            "Keys/s that fill Redis's core",
            "Gbit/s at 5,000 a second");
    project(table, "Single, projected from 256 subscribers", single, heartbeats);
    project(table, "Single, from 1,000 subscribers", saturated, heartbeats);
    project(table, "Merged, projected from 256 subscribers", merged, heartbeats);
    report.say(table);
    report.judge(
        "1,000 nodes take 5,000 single evictions a second",
        capacity(saturated, heartbeats) >= WANTED && steady.keysPerSecond() >= 0.97 * burdened);
  }

  /** The share of a core that the whole fleet's heartbeats take, from some real nodes at rest. */
  private double heartbeatCores() throws InterruptedException {
    double empty = idleCores();
    resize(MEASURED);
    double cores = (idleCores() - empty) * FLEET / MEASURED;
    report.say(
        "By those of %s idle nodes, the heartbeats of 1,000 take %s%% of Redis's core."
            .formatted(MEASURED, Sample.text(100 * cores)));
    return cores;
  }

  private double idleCores() throws InterruptedException {
    RedisInfo before = RedisInfo.of(redis);
    Thread.sleep(millis);
    return (RedisInfo.of(redis).cpuMicros() - before.cpuMicros()) / 1e3 / millis;
  }

  private Result trial(int subscribers, Offer offer) throws IOException, InterruptedException {
    Result result = FanOut.run(redis, nodes(), subscribers, offer, millis);
    double keysPerMessage = (double) result.keys() / result.messages();
    String what = offer.title() + ", " + subscribers + " subscribers";
    report.check(
        offer.merged() || keysPerMessage <= MOST_MERGED * offer.keysPerCall(),
        what + ": the nodes merged their calls");
    trials.row(
        Sample.text(subscribers),
        offer.title(),
        Sample.text(result.keysPerSecond()),
        Sample.text(keysPerMessage),
        Math.round(100 * result.cores()) + "%",
        String.format(Locale.ROOT, "%.3f", result.microsPerDelivery()),
        Sample.text(result.bytesPerDelivery()),
        Sample.text(8e-9 * result.bytesOut() / result.seconds()),
        text(result.delivery()),
        text(result.ping()));
    return result;
  }

  private static void project(Table table, String title, Result result, double heartbeats) {
    table.row(
        title,
        Sample.text(capacity(result, heartbeats)),
        Sample.text(8e-9 * result.bytesPerDelivery() * FLEET * WANTED));
  }

  private static double capacity(Result saturated, double heartbeats) {
    return 1e6 * (1 - heartbeats) / (saturated.microsPerDelivery() * FLEET);
  }

  private static String text(Latency latency) {
    return Sample.text(latency.medianMillis()) + ", " + Sample.text(latency.p99Millis());
  }

  private List<AsyncCache<Long, Product>> nodes() {
    var spec = CacheSpec.of("products", Long.class, Product.class);
    return managers.stream().map(manager -> manager.cache(spec).async()).toList();
  }

  private void resize(int size) {
    while (managers.size() < size) {
      managers.add(CorralClient.metered(CorralClient.builder(redis.url()).build()));
    }
    while (managers.size() > size) {
      managers.remove(size).close();
    }
  }

  @Override
  public void close() {
    resize(0);
    redis.close();
  }
}
