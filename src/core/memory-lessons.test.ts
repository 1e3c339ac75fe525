import { lessonsContract } from "./lessons.fixture.js";
import { memoryLessons } from "./memory-lessons.js";

lessonsContract(memoryLessons);
