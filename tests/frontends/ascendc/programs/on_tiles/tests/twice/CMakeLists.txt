vector_test(twice)
