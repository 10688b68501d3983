package dev.semel.compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** A module whose jar is published, as its pom and its compiled classes describe it. */
record Published(String name) {
    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

    static List<Published> all() {
        return inPom(".", "project/modules/module").stream()
                .filter(module ->
                        !inPom(module, "project/properties/maven.deploy.skip").contains("true"))
                .filter(module -> !inPom(module, "project/packaging").contains("pom"))
                .map(Published::new)
                .toList();
    }

    /** The text of each element at a path such as {@code project/modules/module}. */
    static List<String> inPom(String module, String path) {
        String query = path.replaceAll("[\\w.]+", "*[local-name()='$0']");
        try {
            NodeList nodes = (NodeList) XPathFactory.newInstance()
                    .newXPath()
                    .evaluate(
                            query,
                            new InputSource(ROOT.resolve(module)
                                    .resolve("pom.xml")
                                    .toUri()
                                    .toString()),
                            XPathConstants.NODESET);
            return IntStream.range(0, nodes.getLength())
                    .mapToObj(i -> nodes.item(i).getTextContent().strip())
                    .toList();
        } catch (XPathExpressionException e) {
            throw new IllegalStateException("Cannot read the pom of " + module, e);
        }
    }

    /** The artifact ids that its pom and the parent's name, other than for tests. */
    List<String> dependencies() {
        return List.of(".", name).stream()
                .flatMap(module -> inPom(module, "project/dependencies/dependency").stream())
                .map(dependency -> List.of(dependency.split("\\s+", -1)))
                .filter(words -> !words.contains("test"))
                .map(words -> words.get(1))
                .toList();
    }

    Path sources() {
        return ROOT.resolve(name).resolve("src/main/java");
    }

    Path classes() {
        return ROOT.resolve(name).resolve("target/classes");
    }

    ModuleDescriptor descriptor() {
        try (InputStream bytes = Files.newInputStream(classes().resolve("module-info.class"))) {
            return ModuleDescriptor.read(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The packages that it exports to everyone. */
    Set<String> api() {
        return descriptor().exports().stream()
                .filter(export -> !export.isQualified())
                .map(ModuleDescriptor.Exports::source)
                .collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return name;
    }
}
