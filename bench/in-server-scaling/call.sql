CALL dyno_bench.scaling(paths => '{:path}', workers => '{:workers}',
                        operations => :operations, rounds => 1);
