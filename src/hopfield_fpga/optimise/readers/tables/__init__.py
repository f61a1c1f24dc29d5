"""Problems in tables: as a list of edges, a full matrix, or the coordinates of cities."""
