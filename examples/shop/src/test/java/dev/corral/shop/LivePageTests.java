package dev.corral.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import dev.corral.shop.demo.SlowDatabase;
import dev.corral.testing.RedisServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;

/** Drives the live page. Needs chromium and chromedriver, which scripts/test --all sees to. */
@Tag("heavy")
class LivePageTests {
  private static final String AWKWARD = "<b id=bold>Tom & \"Jerry\"</b> 100%+é";

  @TempDir private Path profile;
  private ChromeDriver browser;

  @AfterEach
  void closeBrowser() {
    Statements.reset();
    if (browser != null) {
      browser.quit();
    }
  }

  @Test
  void showsAStampedeAKeyAnAuditAndAnOutage() throws IOException {
    Statements.before = new SlowDatabase()::inspect;
    try (RedisServer redis =
            RedisServer.start("--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru");
        RunningShop shop = RunningShop.start(redis.url(), "spring.profiles.active=demo")) {
      browser = startBrowser();
      browser.get(shop.url("/actuator/corral/live"));

      until(() -> Integer.parseInt(text("spared").replaceAll("\\D", "")) > 850);
      assertThat(text("status")).isEqualTo("UP");
      until(() -> text("caches").contains("Absorbing a stampede"));
      assertThat(browser.findElements(By.tagName("canvas"))).hasSize(3);

      until(() -> click("//tbody//button[.='products']"));
      until(() -> click("//*[@id='hottest']/button[.='2']"));
      until(() -> text("entry").contains("fresh"));
      assertThat(text("policy")).contains("ttl");
      click("//*[@id='audit']");
      until(() -> text("report").contains("0 without a TTL"));
      Files.write(Path.of("target/live-page.png"), browser.getScreenshotAs(OutputType.BYTES));
      assertThat(browser.getPageSource()).doesNotContain("Product 2");

      keysAreText(shop.context().getBean(Catalog.class));
      assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
      assertThat(
              (List<?>)
                  browser.executeScript(
                      "return performance.getEntriesByType('resource').map(r => r.name)"))
          .isNotEmpty()
          .allMatch(url -> url.toString().startsWith(shop.url("/actuator/corral")));

      redis.kill();
      until(() -> text("status").equals("DEGRADED"));
      assertThat(shop.send("GET", "/actuator/health").statusCode()).isEqualTo(200);
      assertThat(shop.send("GET", "/actuator/health/readiness").statusCode()).isEqualTo(200);
    }
    until(() -> text("status").equals("NO ANSWER"));
  }

  private void keysAreText(Catalog catalog) {
    catalog.search(AWKWARD);
    until(() -> click("//tbody//button[.='searches']"));
    until(
        () -> {
          for (int i = 0; i < 200; i++) {
            catalog.search(AWKWARD);
          }
          return click("//*[@id='hottest']/button[contains(., 'Jerry')]");
        });
    until(() -> text("entry").contains("fresh"));
    assertThat(text("entry")).contains("<b id=bold>Tom &");
    assertThat(browser.findElements(By.id("bold"))).isEmpty();

    browser.findElement(By.id("key")).sendKeys("never read\n");
    until(() -> text("entry").contains("never read") && text("entry").contains("absent"));
  }

  private String text(String id) {
    return browser.findElement(By.id(id)).getText();
  }

  private boolean click(String xpath) {
    browser.findElement(By.xpath(xpath)).click();
    return true;
  }

  // The page redraws each second, so an element may be missing or replaced.
  private static void until(Callable<Boolean> condition) {
    await()
        .atMost(Duration.ofSeconds(70))
        .pollInterval(Duration.ofMillis(250))
        .ignoreExceptionsMatching(
            e -> e instanceof WebDriverException || e instanceof NumberFormatException)
        .until(condition);
  }

  private ChromeDriver startBrowser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--hide-scrollbars",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-pipe",
                "--window-size=1440,1110",
                "--user-data-dir=" + profile);
    if (new UnixSystem().getUid() == 0) {
      options.addArguments("--no-sandbox"); // Chromium will not start as root otherwise.
    }
    // Naming the driver keeps Selenium from downloading one.
    return new ChromeDriver(
        new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
        options);
  }

  private static File onPath(String program) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv("PATH"))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is missing. Run scripts/test --all."));
  }
}
