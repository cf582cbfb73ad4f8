package dev.corral.spring.internal.aop.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ReflectionUtils;

/** An expression gives what it would in Spring's own context, or fails in the same words. */
class CacheExpressionTests {

  interface Methods {
    void one(Object user);

    void two(Object root, Object user);

    void spread(Object user, Object... rest);

    void array(Object user, Object[] rest);
  }

  record Row(Object id) {}

  static class Bean {
    int reads;

    public Object getId() {
      reads++;
      return new Row("of a getter");
    }
  }

  static class Fields {
    public static String name = "static";
    public Object id = 1;
  }

  static class Hiding extends Fields {
    @SuppressWarnings("HidingField")
    public Object id = 2;
  }

  static class Failing {
    public Object getId() {
      throw new IllegalStateException("no id");
    }
  }

  private static final List<Object> USERS =
      Arrays.asList(
          new Row(7L),
          new Row(new Row(8)),
          new Row(null),
          new Bean(),
          new Fields(),
          new Hiding(),
          new Failing(),
          null,
          Row.class,
          Fields.class,
          new int[3],
          Map.of("id", 9),
          Optional.of(new Row(10)),
          "text");

  private static final class Call implements CacheExpression.Subject {
    private final Method method;
    private final Object[] args;

    Call(Method method, Object... args) {
      this.method = method;
      this.args = args;
    }

    @Override
    public Method getMethod() {
      return method;
    }

    @Override
    public Object[] getArgs() {
      return args;
    }

    @Override
    public Object getTarget() {
      return "the bean";
    }

    @Override
    public CacheOperation getOperation() {
      return null;
    }

    @Override
    public List<Cache> caches() {
      return List.of();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#user.id",
        "#p0.id.id",
        "#user?.id",
        "#user.id?.id",
        "#user.name",
        "#user.length",
        "#user.class.simpleName",
        "#user['id']",
        "#user.toString()",
        "'u:' + #user.id + #a0.id",
        "{#x = #user, #x, #user = null, #user}",
        "T(java.util.Objects).isNull(#user) ? new String('none') : methodName"
      })
  void withArgumentsOfAnyClassInTurn(String text) {
    Method method = method("one");
    CacheExpression expression = parse(text, method);
    for (Object user : USERS) {
      assertLikeSpring(expression, text, method, user);
      assertLikeSpring(expression, text, method, user);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"#rest", "#p1.id", "#rest.length", "#user.id", "#root.args.length"})
  void withAnyNumberOfVarargs(String text) {
    Method method = method("spread");
    // A class may implement an interface's varargs with an array.
    for (Method specific : List.of(method, method("array"))) {
      CacheExpression expression = parse(text, method, specific);
      assertLikeSpring(expression, text, method, new Row(1));
      assertLikeSpring(expression, text, method, new Row(1), new Row(2));
      assertLikeSpring(expression, text, method, new Row(1), new Row(2), new Row(3));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"#root.target", "#p0.target", "#user.id"})
  void withAParameterCalledRoot(String text) {
    record Link(String target) {}
    Method method = method("two");
    assertLikeSpring(parse(text, method), text, method, new Link("elsewhere"), new Row(2));
  }

  @Test
  void aGetterIsCalledOnce() {
    Bean bean = new Bean();
    Method method = method("one");

    parse("#user.id.id", method).value(new Call(method, bean), null);

    assertThat(bean.reads).isEqualTo(1);
  }

  private static void assertLikeSpring(
      CacheExpression expression, String text, Method method, Object... args) {
    Call call = new Call(method, args);
    var springs =
        new MethodBasedEvaluationContext(
            new CacheExpression.Root(call, Methods.class),
            method,
            args,
            new DefaultParameterNameDiscoverer());
    assertThat(outcome(() -> expression.value(call, null)))
        .as("%s of %s", text, Arrays.toString(args))
        .isEqualTo(outcome(() -> new SpelExpressionParser().parseRaw(text).getValue(springs)));
  }

  private static Object outcome(Supplier<Object> evaluation) {
    try {
      return evaluation.get();
    } catch (RuntimeException failure) {
      return failure.toString();
    }
  }

  private static CacheExpression parse(String text, Method method) {
    return parse(text, method, method);
  }

  private static CacheExpression parse(String text, Method method, Method specific) {
    var cached = new CachedMethod(method, specific, Methods.class, List.of());
    return new CacheExpression(text, cached, new StandardEvaluationContext(), "", false);
  }

  private static Method method(String name) {
    return ReflectionUtils.findMethod(Methods.class, name, (Class<?>[]) null);
  }
}
