package dev.corral.spring.internal.policy;

import dev.corral.CacheSpec;
import dev.corral.Tiers;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.util.unit.DataSize;

/** The settings of a {@link CacheSpec}, so that those from several sources can be layered. */
public enum Setting {
  TTL("ttl", Durations::parse, CacheSpec::ttl, (s, v) -> s.ttl((Duration) v)),
  JITTER("jitter", Durations::parse, CacheSpec::jitter, (s, v) -> s.jitter((Duration) v)),
  NULL_TTL("nullTtl", Durations::parse, CacheSpec::nullTtl, (s, v) -> s.nullTtl((Duration) v)),
  LOGICAL_EXPIRY(
      "logicalExpiry",
      Durations::parse,
      CacheSpec::logicalExpiry,
      (s, v) -> s.logicalExpiry((Duration) v)),
  REFRESH_AHEAD(
      "refreshAhead",
      Durations::parse,
      CacheSpec::refreshAhead,
      (s, v) -> s.refreshAhead((Duration) v)),
  STALE_IF_ERROR(
      "staleIfError",
      Durations::parse,
      CacheSpec::staleIfError,
      (s, v) -> s.staleIfError((Duration) v)),
  SLIDING_EXPIRY(
      "slidingExpiry",
      Durations::parse,
      CacheSpec::slidingExpiry,
      (s, v) -> s.slidingExpiry((Duration) v)),
  TIERS("tiers", Setting::tiers, CacheSpec::tiers, (s, v) -> s.tiers((Tiers) v)),
  SHARE_VALUES(
      "shareValues", Setting::flag, CacheSpec::shareValues, (s, v) -> s.shareValues((Boolean) v)),
  MAX_WAIT("maxWait", Durations::parse, CacheSpec::maxWait, (s, v) -> s.maxWait((Duration) v)),
  MAX_CONCURRENT_LOADS(
      "maxConcurrentLoads",
      Integer::valueOf,
      CacheSpec::maxConcurrentLoads,
      (s, v) -> s.maxConcurrentLoads((Integer) v)),
  MAX_VALUE_SIZE(
      "maxValueSize",
      text -> DataSize.parse(text).toBytes(),
      CacheSpec::maxValueSize,
      (s, v) -> s.maxValueSize((Long) v));

  private final String word;

  @SuppressWarnings("ImmutableEnumChecker") // These three are functions without state.
  private final Function<String, Object> parser;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Function<CacheSpec<?, ?>, Object> getter;

  @SuppressWarnings("ImmutableEnumChecker")
  private final BiFunction<CacheSpec<Object, Object>, Object, CacheSpec<Object, Object>> setter;

  Setting(
      String word,
      Function<String, Object> parser,
      Function<CacheSpec<?, ?>, Object> getter,
      BiFunction<CacheSpec<Object, Object>, Object, CacheSpec<Object, Object>> setter) {
    this.word = word;
    this.parser = parser;
    this.getter = getter;
    this.setter = setter;
  }

  /** Its name in a spec, an annotation and the properties' record. */
  public String word() {
    return word;
  }

  Object parse(String text) {
    return parser.apply(text.strip());
  }

  Object of(CacheSpec<?, ?> spec) {
    return getter.apply(spec);
  }

  CacheSpec<Object, Object> apply(CacheSpec<Object, Object> spec, Object value) {
    return setter.apply(spec, value);
  }

  private static Tiers tiers(String text) {
    return Stream.of(Tiers.values())
        .filter(tiers -> tiers.name().equalsIgnoreCase(text))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "'" + text + "' is unknown. Write both, shared or near"));
  }

  private static boolean flag(String text) {
    if (!text.matches("(?i)true|false")) {
      throw new IllegalArgumentException("'" + text + "' is unknown. Write true or false");
    }
    return Boolean.parseBoolean(text);
  }
}
