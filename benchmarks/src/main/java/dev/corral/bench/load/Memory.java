package dev.corral.bench.load;

import static dev.corral.bench.peer.Contender.CORRAL;
import static dev.corral.bench.peer.Contender.JETCACHE;
import static dev.corral.bench.peer.Contender.LETTUCE;
import static dev.corral.bench.peer.Contender.REDISSON;
import static dev.corral.bench.peer.Contender.SPRING;

import dev.corral.bench.Plan;
import dev.corral.bench.peer.Client;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.Product;
import dev.corral.bench.peer.Setup;
import dev.corral.bench.report.Report;
import dev.corral.bench.report.Sample;
import dev.corral.bench.report.Target;
import dev.corral.testing.RedisServer;
import java.util.EnumMap;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** What an entry adds to Redis's memory, with its key, its TTL and its place in the tables. */
public final class Memory {
  private Memory() {}

  public static void run(Plan plan, Report report) throws InterruptedException {
    int entries = plan.pick(25_000, 3_000);
    Map<Contender, Sample> bytes = new EnumMap<>(Contender.class);
    for (Contender contender : plan.among(CORRAL, LETTUCE, SPRING, JETCACHE, REDISSON)) {
      try (var fleet = new Fleet(contender, Route.LOOPBACK, 1, Setup.ROOMY, Product::of)) {
        // The first write brings scripts and statistics into being.
        fleet.node(0).add(-1L, Product.of(-1));
        double before = used(fleet.redis());
        fleet.fill(entries);
        bytes.put(contender, Sample.of((used(fleet.redis()) - before) / entries));
        Client<Long, Product> newcomer = fleet.join();
        Driver.each(4, 100, i -> newcomer.get(i * entries / 100));
        report.check(fleet.loads() == 0, contender + " did not store every entry");
      }
    }
    Report.Figures figures = report.figures("Redis memory per entry", "bytes");
    bytes.forEach(
        (contender, sample) ->
            figures.row(
                contender.title(),
                sample,
                bytes.get(SPRING),
                contender == CORRAL ? Target.atMost(1.15) : null,
                contender == REDISSON ? "binary, in one hash, no TTL" : ""));
    report.say(
        "The value is "
            + JsonMapper.shared().writeValueAsBytes(Product.of(entries / 2)).length
            + " bytes as JSON.");
  }

  private static double used(RedisServer redis) throws InterruptedException {
    // Redis finishes rehashing, and counts its clients' buffers, in the background.
    Thread.sleep(500);
    RedisInfo info = RedisInfo.of(redis);
    return info.number("used_memory") - info.number("mem_clients_normal");
  }
}
