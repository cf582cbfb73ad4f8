package dev.corral.bench;

import dev.corral.bench.hit.Hits;
import dev.corral.bench.load.Clear;
import dev.corral.bench.load.Growth;
import dev.corral.bench.load.HitRate;
import dev.corral.bench.load.Invalidation;
import dev.corral.bench.load.Memory;
import dev.corral.bench.load.Replay;
import dev.corral.bench.load.RoundTrips;
import dev.corral.bench.load.Stampede;
import dev.corral.bench.load.Throughput;
import dev.corral.bench.outage.Outage;
import dev.corral.bench.report.Report;
import java.util.Locale;

/** The benchmarks, in the order of a whole run. */
enum Name {
  NEAR,
  NEAR_LARGE,
  NEAR_COPY,
  ANNOTATION,
  HIT_RATE,
  ROUND_TRIPS,
  REDIS_HIT,
  MISS,
  GET_ALL,
  CLUSTER,
  STAMPEDE,
  REPLAY,
  OUTAGE,
  CLEAR,
  MEMORY,
  GROWTH,
  VIRTUAL,
  INVALIDATION;

  /** Whether JMH measures it, in JVMs of its own. */
  boolean forks() {
    return this == NEAR || this == NEAR_LARGE || this == NEAR_COPY || this == ANNOTATION;
  }

  void run(Plan plan, Report report) throws Exception {
    switch (this) {
      case NEAR -> Hits.near(plan, report);
      case NEAR_LARGE -> Hits.nearLarge(plan, report);
      case NEAR_COPY -> Hits.nearCopy(plan, report);
      case ANNOTATION -> Hits.annotation(plan, report);
      case HIT_RATE -> HitRate.run(plan, report);
      case ROUND_TRIPS -> RoundTrips.run(plan, report);
      case REDIS_HIT -> Throughput.redisHit(plan, report);
      case MISS -> Throughput.miss(plan, report);
      case GET_ALL -> Throughput.getAll(plan, report);
      case CLUSTER -> Throughput.cluster(plan, report);
      case STAMPEDE -> Stampede.run(plan, report);
      case REPLAY -> Replay.run(plan, report);
      case OUTAGE -> Outage.run(plan, report);
      case CLEAR -> Clear.run(plan, report);
      case MEMORY -> Memory.run(plan, report);
      case GROWTH -> Growth.run(plan, report);
      case VIRTUAL -> Throughput.virtual(plan, report);
      case INVALIDATION -> Invalidation.run(plan, report);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
