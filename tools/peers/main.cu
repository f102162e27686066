#include "peers.cuh"

#include <chrono>

static double time_round(const std::function<void()> &call, int repeats)
{
    MUST(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; i++)
        call();
    MUST(cudaDeviceSynchronize());
    MUST(cudaGetLastError());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

double time_calls(const std::function<void()> &call, double round_seconds)
{
    time_round(call, 1);
    const int repeats = int(round_seconds / time_round(call, 2)) + 1;
    std::vector<double> rounds;
    for (int i = 0; i < 5; i++)
        rounds.push_back(time_round(call, repeats));
    std::sort(rounds.begin(), rounds.end());
    return rounds[2];
}

int main(int argc, char **argv)
{
    int width, height;
    if (argc != 3 || !peers().count(argv[1]) || sscanf(argv[2], "%dx%d", &width, &height) != 2) {
        fputs("usage: peers PEER WxH; tools/benchmark runs this\n", stderr);
        return 2;
    }
    peers()[argv[1]](width, height);
}
