package dev.semel.testing;

import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Starts the Chromium that is installed. Naming both programs keeps Selenium from downloading its own. */
public final class Chromium {
    private Chromium() {}

    /**
     * A headless browser that can reach only 127.0.0.1. Skips the test where there is none, except in CI.
     *
     * @param arguments more of Chromium's command-line switches
     */
    public static ChromeDriver start(String... arguments) {
        ChromeDriverService driver = new ChromeDriverService.Builder()
                .usingDriverExecutable(Programs.find("chromedriver"))
                .build();
        ChromeOptions options = new ChromeOptions()
                .setBinary(Programs.find("chromium"))
                .addArguments(
                        "--headless=new",
                        "--window-size=1100,860",
                        // The sandbox does not start as root. The browser can reach nothing but loopback.
                        "--no-sandbox",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-dev-shm-usage",
                        "--disable-gpu")
                .addArguments(arguments);
        return new ChromeDriver(driver, options);
    }
}
