package dev.corral.spring.internal.policy;

import dev.corral.CacheSpec;
import java.util.EnumMap;
import java.util.Map;

/**
 * The settings that one source states.
 *
 * @param source where a user would look for them
 */
public record Policy(Map<Setting, Object> values, String source) {
  public static final Policy NONE = new Policy(Map.of(), "the defaults");

  /** Parses the texts that are not blank. */
  public static Policy parse(Map<Setting, String> texts, String source) {
    Map<Setting, Object> values = new EnumMap<>(Setting.class);
    texts.forEach(
        (setting, text) -> {
          try {
            if (!text.isBlank()) {
              values.put(setting, setting.parse(text));
            }
          } catch (IllegalArgumentException e) {
            throw new BadSettingException(
                "%s in %s is wrong: %s.".formatted(setting.word(), source, e.getMessage()));
          }
        });
    return new Policy(values, source);
  }

  static Policy statedBy(CacheSpec<?, ?> spec) {
    Map<Setting, Object> values = new EnumMap<>(Setting.class);
    for (Setting setting : Setting.values()) {
      if (spec.stated().contains(setting.word())) {
        values.put(setting, setting.of(spec));
      }
    }
    return new Policy(values, "its CacheSpec");
  }

  /** These settings, and those of {@code fallback} that these leave open. */
  public Policy over(Policy fallback) {
    if (values.isEmpty() || fallback.values.isEmpty()) {
      return values.isEmpty() ? fallback : this;
    }
    Map<Setting, Object> both = new EnumMap<>(fallback.values);
    both.putAll(values);
    return new Policy(both, source + " and " + fallback.source);
  }

  /** A spec with these settings, checked against each other. */
  CacheSpec<Object, Object> toSpec(String name) {
    try {
      CacheSpec<Object, Object> spec = CacheSpec.of(name, Object.class, Object.class);
      for (Map.Entry<Setting, Object> entry : values.entrySet()) {
        spec = entry.getKey().apply(spec, entry.getValue());
      }
      return spec.validate();
    } catch (IllegalArgumentException e) {
      throw new BadSettingException(e.getMessage() + " See " + source + ".");
    }
  }
}
