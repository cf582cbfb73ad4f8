package dev.corral.bench.hit;

import static java.util.Objects.requireNonNull;

import dev.corral.bench.Plan;
import dev.corral.bench.hit.HitBenchmark.Work;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.report.Report;
import dev.corral.bench.report.Sample;
import dev.corral.bench.report.Target;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link HitBenchmark} one fork at a time, the contenders in turn. */
public final class Hits {
  private static final int FEW_KEYS = 1_024;
  private static final Set<Contender> CORRAL = EnumSet.of(Contender.CORRAL, Contender.CORRAL_NEAR);

  private final Plan plan;
  private final Report report;
  private boolean recorded;

  private record Cost(Sample nanos, Sample bytes) {}

  /** As the parameters of {@link HitBenchmark}. */
  private record Scene(Work work, int keys, boolean collected, int threads) {
    Scene(Work work, int threads) {
      this(work, FEW_KEYS, true, threads);
    }

    String title() {
      return String.format(
          Locale.ROOT,
          "Near hit, %,d %s keys%s%s",
          keys,
          work == Work.LONG_KEY ? "Long" : "String",
          threads == 1 ? "" : ", " + threads + " threads",
          collected ? "" : ", heap not collected");
    }
  }

  private Hits(Plan plan, Report report) {
    this.plan = plan;
    this.report = report;
  }

  public static void near(Plan plan, Report report) throws RunnerException {
    new Hits(plan, report)
        .besideCaffeine(
            Contender.CORRAL,
            new Scene(Work.LONG_KEY, 1),
            new Scene(Work.STRING_KEY, 1),
            new Scene(Work.STRING_KEY, FEW_KEYS, false, 1),
            new Scene(Work.LONG_KEY, 2),
            new Scene(Work.STRING_KEY, 2));
  }

  /** Filling through Redis could take over the minute after which a near copy is checked again. */
  public static void nearLarge(Plan plan, Report report) throws RunnerException {
    new Hits(plan, report)
        .besideCaffeine(
            Contender.CORRAL_NEAR,
            new Scene(Work.LONG_KEY, 50_000, true, 1),
            new Scene(Work.STRING_KEY, 50_000, true, 1),
            new Scene(Work.LONG_KEY, 1_000_000, true, 1),
            new Scene(Work.STRING_KEY, 1_000_000, true, 1));
  }

  private void besideCaffeine(Contender corral, Scene... scenes) throws RunnerException {
    List<Sample> allocated = new ArrayList<>();
    for (Scene scene : scenes) {
      var costs = measure(scene, scene.keys() == FEW_KEYS ? 10 : 4, corral, Contender.CAFFEINE);
      show(scene.title(), costs, Contender.CAFFEINE, 1);
      Optional.ofNullable(costs.get(corral)).ifPresent(cost -> allocated.add(cost.bytes()));
    }
    if (!allocated.isEmpty()) {
      // The profiler counts all threads, so heartbeats keep the figure just above zero.
      report.judge(
          "Corral allocates 0 bytes a hit, to the nearest byte",
          allocated.stream().allMatch(bytes -> bytes.median() < 0.5));
    }
  }

  public static void nearCopy(Plan plan, Report report) throws RunnerException {
    var hits = new Hits(plan, report);
    var costs =
        hits.measure(
            new Scene(Work.MUTABLE_BEAN, 1),
            12,
            Contender.CORRAL,
            Contender.JETCACHE,
            Contender.REDISSON);
    hits.show("Near hit, mutable bean", costs, Contender.JETCACHE, 1);
    report.say("Corral gives each caller a copy. The peers hand out one shared instance.");
  }

  public static void annotation(Plan plan, Report report) throws RunnerException {
    var hits = new Hits(plan, report);
    var costs = hits.besideSpring("Hit through @Cacheable", Work.ANNOTATION, 0.2);
    Optional.ofNullable(costs.get(Contender.CORRAL))
        .ifPresent(
            cost ->
                report.judge(
                    "a hit allocates under 64 bytes, Spring's proxy included",
                    cost.bytes().median() < 64));
    hits.besideSpring("Hit through @Cacheable, key #item.id", Work.ANNOTATION_PROPERTY, 1);
    hits.besideSpring("Hit through @Cacheable, two arguments", Work.ANNOTATION_TWO_ARGUMENTS, 1);
  }

  private Map<Contender, Cost> besideSpring(String title, Work work, double atMost)
      throws RunnerException {
    var costs = measure(new Scene(work, 1), 28, Contender.CORRAL, Contender.CAFFEINE);
    show(title, costs, Contender.CAFFEINE, atMost);
    return costs;
  }

  private Map<Contender, Cost> measure(Scene scene, int warmUps, Contender... contenders)
      throws RunnerException {
    Map<Contender, Cost> costs = new EnumMap<>(Contender.class);
    for (int round = 0; round < plan.pick(2, 1); round++) {
      for (Contender contender : Plan.inTurn(plan.among(contenders), round)) {
        Cost cost = costs.computeIfAbsent(contender, first -> new Cost(new Sample(), new Sample()));
        for (IterationResult iteration : fork(contender, scene, warmUps)) {
          cost.nanos().add(iteration.getPrimaryResult().getScore());
          cost.bytes()
              .add(
                  requireNonNull(iteration.getSecondaryResults().get("gc.alloc.rate.norm"))
                      .getScore());
        }
      }
    }
    return costs;
  }

  private Collection<IterationResult> fork(Contender contender, Scene scene, int warmUps)
      throws RunnerException {
    List<String> jvm = new ArrayList<>(Plan.JVM_OPTIONS);
    boolean record = plan.jfr() != null && CORRAL.contains(contender) && !recorded;
    if (record) {
      jvm.addAll(plan.recording());
      recorded = true;
    }
    Options options =
        new OptionsBuilder()
            .include(HitBenchmark.class.getName())
            .param("contender", contender.name())
            .param("work", scene.work().name())
            .param("keys", String.valueOf(scene.keys()))
            .param("collected", String.valueOf(scene.collected()))
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .threads(scene.threads())
            .forks(1)
            .jvmArgs(jvm.toArray(String[]::new))
            .warmupIterations(plan.pick(warmUps, warmUps / 2))
            .warmupTime(TimeValue.milliseconds(250))
            .measurementIterations(record ? 30 : plan.pick(4, 2))
            .measurementTime(TimeValue.milliseconds(200))
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    return new Runner(options).runSingle().getAggregatedResult().getIterationResults();
  }

  private void show(String title, Map<Contender, Cost> costs, Contender baseline, double atMost) {
    Report.Figures figures = report.figures(title, "ns");
    Cost base = costs.get(baseline);
    costs.forEach(
        (contender, cost) ->
            figures.row(
                contender.title(),
                cost.nanos(),
                base == null ? null : base.nanos(),
                CORRAL.contains(contender) ? Target.atMost(atMost) : null,
                Sample.text(cost.bytes().median()) + " bytes allocated"));
  }
}
