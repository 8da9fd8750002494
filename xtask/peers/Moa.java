import java.io.BufferedReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Scanner;
import moa.classifiers.Classifier;
import moa.classifiers.core.driftdetection.ChangeDetector;
import moa.options.ClassOption;
import moa.options.OptionHandler;
import moa.streams.ArffFileStream;

/**
 * Runs MOA's learners and detectors for parity.py, all in one JVM so that none pays for starting it.
 *
 * <p>A line of input is `learner` or `detector`, MOA's options and a file, separated by tabs. The
 * answer is a line with this thread's CPU seconds, then the errors or the rows of the drifts.
 */
public class Moa {
    public static void main(String[] arguments) throws Exception {
        Scanner requests = new Scanner(System.in);
        while (requests.hasNextLine()) {
            String[] request = requests.nextLine().split("\t");
            boolean isLearner = request[0].equals("learner");
            Class<?> kind = isLearner ? Classifier.class : ChangeDetector.class;
            Object method = ClassOption.cliStringToObject(request[1], kind, null);
            ((OptionHandler) method).prepareForUse();
            long start = cpuNanoseconds();
            String result =
                    isLearner
                            ? errors((Classifier) method, request[2])
                            : drifts((ChangeDetector) method, request[2]);
            System.out.println((cpuNanoseconds() - start) / 1e9 + " " + result);
        }
    }

    static long cpuNanoseconds() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static String errors(Classifier learner, String arff) {
        ArffFileStream stream = new ArffFileStream(arff, -1);
        learner.setModelContext(stream.getHeader());
        long errors = 0;
        while (stream.hasMoreInstances()) {
            var row = stream.nextInstance().getData();
            errors += learner.correctlyClassifies(row) ? 0 : 1;
            learner.trainOnInstance(row);
        }
        return Long.toString(errors);
    }

    static String drifts(ChangeDetector detector, String losses) throws Exception {
        StringBuilder rows = new StringBuilder();
        try (BufferedReader lines = Files.newBufferedReader(Path.of(losses))) {
            long row = 1;
            for (String line; (line = lines.readLine()) != null; row++) {
                detector.input(Double.parseDouble(line));
                if (detector.getChange()) {
                    rows.append(row).append(' ');
                }
            }
        }
        return rows.toString();
    }
}
