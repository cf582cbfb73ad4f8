package dev.corral.bench;

import dev.corral.bench.load.Traffic;
import dev.corral.bench.outage.Fault;
import dev.corral.bench.outage.SourceShape;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.report.Chart;
import dev.corral.bench.report.Ratio;
import dev.corral.bench.report.Report;
import dev.corral.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.json.JsonMapper;

/** The command. Each benchmark gets a fresh JVM, so that none inherits another's compiled code. */
@Command(
    name = "scripts/bench",
    description = {
      "Measures Corral beside its peers and prints Markdown. Exits with 1 if a benchmark broke or failed a check; a missed target is no failure.",
      "redis-hit, miss, get-all, stampede and replay run on loopback and with Redis 1 ms away. round-trips and invalidation measure Corral alone."
    },
    sortOptions = false)
public final class Bench implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "Default: all of ${COMPLETION-CANDIDATES}.")
  private List<Name> names = new ArrayList<>();

  @Option(names = "--quick", description = "Short runs, too short for figures to quote.")
  private boolean quick;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CONTENDER",
      description = "Some of ${COMPLETION-CANDIDATES}.")
  private List<Contender> only = new ArrayList<>();

  @Option(
      names = "--fault",
      split = ",",
      paramLabel = "FAULT",
      description =
          "For outage: some of ${COMPLETION-CANDIDATES}. Default: all; with --quick, stall.")
  private List<Fault> faults = new ArrayList<>();

  @Option(
      names = "--source",
      paramLabel = "NxMS",
      description =
          "For outage: the source's connections, and the milliseconds of a query. Default: ${DEFAULT-VALUE}.")
  private SourceShape source = new SourceShape(8, 20);

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description = "For hit-rate and replay: text with one key a line, plain or gzipped.")
  private @Nullable Path trace;

  @Option(
      names = "--virtual-jdk",
      paramLabel = "DIR",
      description = "For virtual: the home of a JDK 21 or later. Default: this JDK.")
  private @Nullable Path virtualJdk;

  @Option(
      names = "--jfr",
      paramLabel = "FILE",
      description =
          "Writes a flight recording of one NAME's JVM; under JMH, of the first that runs Corral.")
  private @Nullable Path jfr;

  @Option(
      names = "--chart",
      paramLabel = "FILE",
      description = "Writes the ratios as an SVG chart.")
  private @Nullable Path chart;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  /** Tells a fresh JVM to measure one name itself, and where to leave its ratios. */
  @Option(names = "--ratios-to", hidden = true)
  private @Nullable Path ratiosTo;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench())
            .registerConverter(SourceShape.class, SourceShape::parse)
            .execute(args));
  }

  @Override
  public Integer call() throws Exception {
    var plan = new Plan(quick, only, faults, source, trace, jfr);
    if (ratiosTo != null) {
      var report = new Report();
      names.get(0).run(plan, report);
      System.out.println(report.markdown());
      JsonMapper.shared().writeValue(ratiosTo, report.ratios());
      return report.isValid() ? 0 : 1;
    }
    try {
      checkOptions();
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      return 2;
    }
    describeMachine();
    List<Ratio> ratios = new ArrayList<>();
    boolean allValid = true;
    for (Name name : names.isEmpty() ? List.of(Name.values()) : names) {
      System.out.println("## " + name + "\n");
      long start = System.nanoTime();
      boolean valid = runInFreshJvm(name, plan, ratios);
      System.err.printf(
          "%s %s after %.0f s%n",
          name, valid ? "ended" : "FAILED", (System.nanoTime() - start) / 1e9);
      allValid &= valid;
    }
    if (chart != null) {
      Files.writeString(chart, Chart.svg(ratios));
    }
    return allValid ? 0 : 1;
  }

  /** Refuses now what would otherwise fail minutes into the run. */
  private void checkOptions() {
    if (jfr != null && names.size() != 1) {
      throw new IllegalArgumentException("--jfr records one benchmark. Give exactly one NAME.");
    }
    if (virtualJdk != null && !Files.isExecutable(virtualJdk.resolve("bin/java"))) {
      throw new IllegalArgumentException(
          virtualJdk + " has no bin/java. Give --virtual-jdk the home of a JDK 21 or later.");
    }
    for (Path output : Stream.of(jfr, chart).filter(Objects::nonNull).toList()) {
      if (Files.isDirectory(output) || !Files.isWritable(output.toAbsolutePath().getParent())) {
        throw new IllegalArgumentException(
            "Cannot write " + output + ". Name a file in a folder that exists.");
      }
    }
    if (trace != null) {
      Traffic.read(trace);
    }
  }

  private void describeMachine() {
    try (RedisServer redis = RedisServer.start()) {
      System.out.printf(
          "%d cores, %s %s, Java %s, Redis %s on loopback.%s%n%n",
          Runtime.getRuntime().availableProcessors(),
          System.getProperty("os.name"),
          System.getProperty("os.arch"),
          Runtime.version(),
          redis.info("redis_version"),
          quick ? " A quick run: do not quote it." : "");
    }
  }

  private boolean runInFreshJvm(Name name, Plan plan, List<Ratio> ratios)
      throws IOException, InterruptedException {
    Path home =
        name == Name.VIRTUAL && virtualJdk != null
            ? virtualJdk
            : Path.of(System.getProperty("java.home"));
    Path results = Files.createTempFile("corral-bench", ".json");
    List<String> command = new ArrayList<>(List.of(home.resolve("bin/java").toString()));
    if (!name.forks()) {
      command.addAll(Plan.JVM_OPTIONS);
      command.addAll(plan.recording());
    }
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Bench.class.getName()));
    command.addAll(List.of(name.toString(), "--ratios-to=" + results, "--quick=" + quick));
    only.forEach(contender -> command.add("--only=" + contender));
    faults.forEach(fault -> command.add("--fault=" + fault));
    command.add("--source=" + source);
    Optional.ofNullable(trace).ifPresent(file -> command.add("--trace=" + file));
    Optional.ofNullable(jfr).ifPresent(file -> command.add("--jfr=" + file));

    Process jvm = new ProcessBuilder(command).inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(jvm::destroy));
    try {
      int status = jvm.waitFor();
      if (Files.size(results) > 0) {
        ratios.addAll(List.of(JsonMapper.shared().readValue(results, Ratio[].class)));
      }
      return status == 0;
    } finally {
      Files.delete(results);
    }
  }
}
