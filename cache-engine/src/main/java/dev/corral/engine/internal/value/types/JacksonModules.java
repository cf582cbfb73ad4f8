package dev.corral.engine.internal.value.types;

import dev.corral.engine.internal.value.model.Reflection;
import dev.corral.engine.internal.value.model.TypeAdapter;
import dev.corral.engine.internal.value.model.ValueLimits;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.ser.bean.BeanSerializerBase;

/** The user's Jackson modules, and which classes they take over. */
public final class JacksonModules {
  public static final JsonFactory JSON =
      JsonFactory.builder()
          // The default pool is one queue for all threads, which costs a tenth of a small read.
          .recyclerPool(tools.jackson.core.util.JsonRecyclerPools.threadLocalPool())
          // Each level of a value is an array, and may have a tag around it.
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(2 * ValueLimits.DEPTH + 8)
                  .maxNumberLength(ValueLimits.DIGITS)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(2 * ValueLimits.DEPTH + 8).build())
          // Escaping each surrogate lets a string with half a pair come back as it was.
          .disable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .disable(tools.jackson.core.TokenStreamFactory.Feature.CHARSET_DETECTION)
          .build();

  private final @Nullable JsonMapper with;
  private final @Nullable JsonMapper without;

  JacksonModules(List<JacksonModule> modules) {
    with = modules.isEmpty() ? null : mapper(modules);
    without = modules.isEmpty() ? null : mapper(List.of());
  }

  private static JsonMapper mapper(List<JacksonModule> modules) {
    try {
      return JsonMapper.builder(JSON.copy())
          .addModules(modules)
          .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();
    } catch (NoClassDefFoundError e) {
      throw new IllegalStateException(
          "A class that the Jackson modules need is missing (%s). They need jackson-annotations 2.21 or later, which Spring Boot has from 3.5.13. Upgrade Boot, or set its jackson-bom.version."
              .formatted(e.getMessage()),
          e);
    }
  }

  /** A module's deserializer may ask its parser for trees and objects. */
  public JsonParser parser(byte[] json) {
    return with == null
        ? JSON.createParser(ObjectReadContext.empty(), json)
        : with.createParser(json);
  }

  /** The module's adapter for the class if a module changes how Jackson treats it, else its own. */
  TypeAdapter claim(TypeAdapter own, TypeAdapters adapters) {
    if (with == null
        || without == null
        || own instanceof TypeAdapter.StandIn
        || own instanceof ModuleAdapter
        || own.type == Object.class) {
      return own;
    }
    String handlers = handlers(with, own.type);
    if (handlers.equals(handlers(without, own.type))) {
      return own;
    }
    // A serializer serves subtypes too, but a deserializer only the type it was registered for.
    Class<?> readAs =
        Reflection.supertypes(own.type)
            .filter(type -> type != Object.class)
            .filter(type -> !deserializer(with, type).equals(deserializer(without, type)))
            .findFirst()
            .orElse(own.type);
    return new ModuleAdapter(own, readAs, with, handlers, adapters);
  }

  private static String handlers(JsonMapper mapper, Class<?> type) {
    return String.join(
        " ",
        name(() -> mapper._serializationContext().findValueSerializer(type).getClass()),
        deserializer(mapper, type),
        name(() -> mapper.serializationConfig().findMixInClassFor(type)));
  }

  private static String deserializer(JsonMapper mapper, Class<?> type) {
    return name(
        () ->
            mapper
                ._deserializationContext()
                .findNonContextualValueDeserializer(mapper.constructType(type))
                .getClass());
  }

  /** Jackson's bean handlers are the web view, and may exist only because of a field's module. */
  private static String name(Supplier<@Nullable Class<?>> lookup) {
    try {
      Class<?> handler = lookup.get();
      return handler == null
              || BeanSerializerBase.class.isAssignableFrom(handler)
              || BeanDeserializerBase.class.isAssignableFrom(handler)
          ? "none"
          : handler.getName();
    } catch (RuntimeException | LinkageError e) {
      return "none"; // Jackson has no way with the class, which is no fault of the class.
    }
  }
}
