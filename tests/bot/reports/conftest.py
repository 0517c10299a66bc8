from tests.counting_house import either_house, house

__all__ = ["either_house", "house"]
