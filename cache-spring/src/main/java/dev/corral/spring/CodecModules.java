package dev.corral.spring;

import java.util.List;
import tools.jackson.databind.JacksonModule;

/**
 * A bean that teaches Corral's codec more types. Plain {@code JacksonModule} beans are left to the
 * web mapper, whose view of a class is not its state.
 */
public record CodecModules(List<JacksonModule> modules) {

  /** Wraps the modules. */
  public static CodecModules of(JacksonModule... modules) {
    return new CodecModules(List.of(modules));
  }
}
