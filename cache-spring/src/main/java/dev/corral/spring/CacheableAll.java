package dev.corral.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Caches each entry of a method such as {@code Map<K, V> findAll(Collection<K> ids)} by itself. The
 * method is called with only the keys that are missing and that nobody else is loading; a key that
 * it leaves out is remembered as absent. The map may come in a {@code CompletableFuture} or {@code
 * Mono}.
 *
 * <p>The method has one {@code Collection}, {@code List}, {@code Set} or {@code Iterable}
 * parameter. An entry's key is the one that Spring would make of the arguments with one element in
 * that parameter's place, so entries are shared with {@code @Cacheable V find(K id)}.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface CacheableAll {

  /** The cache's name. Default: the one in the class's {@code @CacheConfig}. */
  String value() default "";

  /** An expression for each entry's key, in which {@code #element} is the collection's element. */
  String key() default "";

  /** An expression over the arguments. If it is false, the method runs uncached. */
  String condition() default "";
}
